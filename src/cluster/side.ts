import type { ClientRegistry } from '../core/clients/registry.ts';
import type { Gateway } from '../core/ingress/gateway.ts';
import type { Health } from '../core/util/health.ts';
import type { Platform } from '../core/util/ids.ts';
import type { Log } from '../core/util/log.ts';

export interface SideOptions {
  registry: ClientRegistry;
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
