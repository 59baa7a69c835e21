// One conversation's page, and the rule for what it may send.
import type { Page, Request } from 'playwright-core';
import { type Clock, sleep } from '../../core/util/clock.ts';

export const READ_METHODS = ['GET', 'HEAD', 'OPTIONS'];
const TICK_MS = 50;
const QUIET_TICKS = 5;
const MAX_TICKS = 100;

export class Tab {
  /** `untouched` until the first click or keystroke; `approved` while a submission is under way. */
  state: 'untouched' | 'touched' | 'approved' = 'untouched';
  /** How many requests were blocked since the last action began. */
  blocked = 0;
  readonly #pages: Page[] = [];
  readonly #loading = new Set<Request>();

  constructor(
    page: Page,
    readonly clock: Clock,
  ) {
    this.#track(page);
  }

  /** The newest open popup, or else the original page. */
  get page(): Page {
    return this.#pages.findLast((page) => !page.isClosed()) ?? (this.#pages[0] as Page);
  }

  #track(page: Page): void {
    this.#pages.push(page);
    page.on('popup', (popup) => this.#track(popup));
    page.on('dialog', (dialog) => {
      const agreed = this.state === 'approved' || dialog.type() === 'beforeunload';
      if (!agreed && dialog.type() === 'confirm') this.blocked++;
      (agreed ? dialog.accept() : dialog.dismiss()).catch(() => {});
    });
    page.on('request', (request) => this.#loading.add(request));
    page.on('requestfinished', (request) => this.#loading.delete(request));
    page.on('requestfailed', (request) => this.#loading.delete(request));
  }

  owns(page: Page): boolean {
    return this.#pages.includes(page);
  }

  /** Whether to allow a request such as POST. Many pages load their own content that way before any click. */
  allows(request: Request): boolean {
    const scripted = ['fetch', 'xhr'].includes(request.resourceType());
    const own = new URL(request.url()).origin === new URL(this.page.url()).origin;
    if (this.state === 'approved' || (this.state === 'untouched' && scripted && own)) return true;
    if (scripted || request.isNavigationRequest()) this.blocked++;
    return false;
  }

  /** Waits until the page has stopped loading, or for a few seconds if it never does. */
  async waitUntilLoaded(signal: AbortSignal): Promise<void> {
    for (let tick = 0, quiet = 0; tick < MAX_TICKS && quiet < QUIET_TICKS && !signal.aborted; tick++) {
      await sleep(this.clock, TICK_MS, signal);
      quiet = this.#loading.size ? 0 : quiet + 1;
    }
    this.#loading.clear();
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#pages.map((page) => page.close()));
  }
}
