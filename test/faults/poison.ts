// Loaded into a bot before it starts, so that `/tools` crashes it from a callback.
import { toolsCommand } from '../../src/core/commands/tools.ts';

(toolsCommand as any).run = () =>
  new Promise(() =>
    setTimeout(() => {
      throw new Error('poison');
    }, 50),
  );
