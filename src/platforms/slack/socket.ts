// Socket Mode. The SDK's reconnection is slow and eventually gives up with an unhandled rejection, so each SDK
// client is used for one connection only, and `run` reconnects.

import type { Socket } from 'node:net';
import { SocketModeReceiver } from '@slack/bolt';
import { z } from 'zod';
import type { PlatformHost } from '../../core/chat/platform.ts';
import { createDispatcher } from '../../core/network/dispatcher.ts';
import { nextDelay } from '../../core/util/backoff.ts';
import { SECOND, sleep } from '../../core/util/clock.ts';
import { proxyErrorIn } from '../../core/util/errors.ts';
import type { Health } from '../../core/util/health.ts';
import { parseJson } from '../../core/util/text.ts';
import { withTimeout } from '../../core/util/timeout.ts';
import type { SlackApi } from './api.ts';
import { toSlackFailure } from './failure.ts';

const HELLO_TIMEOUT = 15 * SECOND;
const BACKOFF = { first: 250, max: 5 * SECOND };
/** After a connection that lasted this long, reconnect without a delay. */
const STABLE_AFTER = 2 * SECOND;
const BACKOFF_AFTER_HELLO = { ...BACKOFF, max: SECOND };
/** How long a replaced connection stays open, to acknowledge the events that it received. */
const CLOSE_OLD_AFTER = 3 * SECOND;

const Frame = z.object({ type: z.string(), reason: z.string().optional() });

type Client = SocketModeReceiver['client'];

export class SocketConnection {
  private readonly open = new Set<Client>();
  private readonly live = new Set<Client>();
  private problem = 'connecting to Slack';

  constructor(
    private readonly appToken: string,
    private readonly api: SlackApi,
    private readonly host: PlatformHost,
    private readonly listener: { receive(body: unknown): Promise<void>; connected(): void },
  ) {}

  health(): Health {
    return this.live.size ? { ok: true } : { ok: false, detail: this.problem };
  }

  /** Stays connected until `signal` aborts, then closes every connection. */
  async run(signal: AbortSignal): Promise<void> {
    const { clock, log } = this.host;
    signal.addEventListener('abort', () => void this.closeAll());
    for (let wait = 0; !signal.aborted; ) {
      try {
        const { ended } = await this.connect(signal);
        const began = clock.now();
        this.problem = 'reconnecting to Slack';
        log.info('Connected to Slack');
        this.listener.connected();
        await ended;
        wait = clock.now() - began >= STABLE_AFTER ? 0 : nextDelay(BACKOFF_AFTER_HELLO, wait);
      } catch (error) {
        if (signal.aborted) break;
        const failure = toSlackFailure(error ?? 'the socket closed before Slack said hello');
        this.problem = failure.isBadToken ? `Slack rejects SLACK_APP_TOKEN (${failure.code})` : failure.message;
        wait = Math.max(nextDelay(BACKOFF, wait), failure.retryAfterMs ?? 0);
        log.warn({ reason: this.problem, retryInMs: wait }, 'Could not connect to Slack');
      }
      await sleep(clock, wait, signal);
    }
    await this.closeAll();
  }

  /** `ended` resolves when the connection is lost, or when Slack asks for it to be replaced. */
  private async connect(signal: AbortSignal): Promise<{ ended: Promise<void> }> {
    // The SDK hides why a socket failed, and with our dispatcher it cannot end one that has stalled.
    const attempt: { error?: Error | null; socket?: Socket | null } = {};
    const { client } = new SocketModeReceiver({
      dispatcher: createDispatcher((error, socket) => Object.assign(attempt, { error, socket })),
      appToken: this.appToken,
      logger: this.api.logger,
      autoReconnectEnabled: false,
      installerOptions: { clientOptions: this.api.clientOptions() },
    });
    this.open.add(client);
    client.on('slack_event', ({ body, ack }: { body: unknown; ack: () => Promise<void> }) => {
      this.listener
        .receive(body)
        .then(() => ack())
        .catch((err) => this.host.log.warn({ err }, 'A Slack event was left unacknowledged'));
    });
    client.on('connected', () => this.live.add(client));
    const ended = new Promise<void>((resolve) => {
      onRefreshRequest(client, resolve);
      client.on('disconnected', () => {
        attempt.socket?.destroy();
        this.open.delete(client);
        this.live.delete(client);
        resolve();
      });
    });
    try {
      await withTimeout(this.host.clock, HELLO_TIMEOUT, () => client.start());
    } catch (error) {
      await this.close(client);
      throw proxyErrorIn(attempt.error) ?? error;
    }
    for (const old of this.open) {
      if (old !== client) void sleep(this.host.clock, CLOSE_OLD_AFTER, signal).then(() => this.close(old));
    }
    return { ended };
  }

  private async close(client: Client): Promise<void> {
    this.live.delete(client);
    if (this.open.has(client)) await client.disconnect();
  }

  private async closeAll(): Promise<void> {
    await Promise.all([...this.open].map((client) => this.close(client)));
  }
}

/** Hides Slack's disconnect warning from the SDK, which would close before the next connection is ready. */
function onRefreshRequest(client: Client, replace: () => void): void {
  const handlers = client.listeners('ws_message');
  client.removeAllListeners('ws_message');
  client.on('ws_message', (data: unknown, ...rest: unknown[]) => {
    const frame = Frame.safeParse(parseJson(String(data))).data;
    if (frame?.type === 'disconnect' && ['warning', 'refresh_requested'].includes(frame.reason ?? '')) replace();
    else if (frame) for (const handler of handlers) handler(data, ...rest);
  });
}
