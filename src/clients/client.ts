import type { Store } from '../store/database.ts';
import type { ClientSettings } from './settings.ts';

/** Everything about one client, and nothing about any other. Routing resolves it once. */
export interface Client extends Store {
  readonly id: string;
  /** The home, for what all clients share: SOUL.md, user.md and the skill library. */
  readonly home: string;
  readonly folder: string;
  /** As configured now. */
  readonly settings: ClientSettings;
  /** A variable from the client's own `.env`, else from the install's. */
  variable(name: string): string | undefined;
}
