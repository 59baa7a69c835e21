// When a shutdown's grace period ends, closing the tools' servers and sandboxes makes running calls fail, though they
// may have taken effect. Those failures are not recorded: the calls stay `started`, and are handled as after a crash.

import type { Environment } from '../config/environment.ts';
import { withToolMiddleware } from '../tools/middleware.ts';
import type { Toolbox } from '../tools/tool.ts';
import { SECOND } from '../util/clock.ts';
import { UserError } from '../util/errors.ts';
import type { Services } from './services.ts';

/** How long a shutdown waits for work. The default fits within the ten seconds that `docker stop` gives. */
export function stopGrace({ STEWARD_STOP_SECONDS: written = '5' }: Environment): number {
  if (/^\d+$/.test(written.trim()) && Number(written) <= 3600) return Number(written) * SECOND;
  throw new UserError(`STEWARD_STOP_SECONDS is "${written}". It must be a whole number from 0 to 3600.`);
}

export class ShutdownGuard {
  /** Tool calls that are running. */
  inFlight = 0;
  #frozen = false;
  readonly #toolboxes = new WeakMap<Toolbox, Toolbox>();

  wrapContexts(contextFor: Services['contextFor']): Services['contextFor'] {
    return (client) => {
      const context = contextFor(client);
      const toolbox =
        this.#toolboxes.get(context.toolbox) ?? withToolMiddleware(context.toolbox, (_, __, run) => this.#hold(run));
      this.#toolboxes.set(context.toolbox, toolbox);
      return { ...context, toolbox };
    };
  }

  freeze(): void {
    this.#frozen = true;
  }

  async #hold<T>(run: () => Promise<T>): Promise<T> {
    this.inFlight++;
    try {
      return await run();
    } finally {
      this.inFlight--;
      if (this.#frozen) await new Promise(() => {});
    }
  }
}
