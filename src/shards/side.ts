import type { Health } from '../base/health.ts';
import type { Platform } from '../base/ids.ts';
import type { Log } from '../base/log.ts';
import type { Directory } from '../clients/directory.ts';
import type { Gateway } from '../gateway/gateway.ts';

export interface SideOptions {
  directory: Directory;
  gateway: Gateway;
  log: Log;
  url: string;
  cluster: string;
  /** Of Steward. Homes that differ in it do not talk. */
  version: string;
  /** Those that this process can send to. */
  platforms: Platform[];
  /** Whether this process has work in hand for the client. */
  busyWith(client: string): boolean;
}

/** One end of the link between a gateway and its workers. */
export interface Side {
  /** Call it every second. */
  tick(): void;
  health(): Health;
  close(): Promise<void>;
}
