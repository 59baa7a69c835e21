// Loaded into a bot before it starts, so that `/tools` crashes it from a callback.
import { commands } from '../../src/core/commands/table.ts';

commands.get('tools').run = () =>
  new Promise(() =>
    setTimeout(() => {
      throw new Error('poison');
    }, 50),
  );
