import type { Invocation } from '../../core/cli/command.ts';
import { run as switchPause } from './pause.ts';

export const run = (invocation: Invocation) => switchPause(invocation, false);
