// Manages open tabs. One Chromium runs per profile and exits with its last tab. Each audience has its own profile.

import path from 'node:path';
import PQueue from 'p-queue';
import type { BrowserContext, Page, Request, Route } from 'playwright-core';
import { privateOwner } from '../../core/chat/audience.ts';
import type { ToolContext } from '../../core/tools/tool.ts';
import { type Clock, MINUTE } from '../../core/util/clock.ts';
import { UserError } from '../../core/util/errors.ts';
import { fileNameOf } from '../../core/util/ids.ts';
import { launch } from './launch.ts';
import { READ_METHODS, Tab } from './tab.ts';

type Owner = Pick<ToolContext, 'client' | 'conversation'>;

interface Entry {
  tab: Tab;
  profile: string;
  cancel(): void;
}

const IDLE_TIMEOUT = 10 * MINUTE;
const MAX_TABS = 8;

const keyOf = ({ client, conversation }: Owner) => `${client.id} ${conversation.id}`;

function profileOf({ client, conversation: { audience, clientFacing } }: Owner): string {
  const person = privateOwner(audience);
  return path.join(client.folder, 'browser', person ? fileNameOf(person) : clientFacing ? 'shared' : audience);
}

/** Undefined for the first request of a new window. */
function pageOf(request: Request): Page | undefined {
  try {
    return request.frame().page();
  } catch {
    return undefined;
  }
}

export class Tabs {
  readonly #browsers = new Map<string, BrowserContext>();
  /** The least recently used first. */
  readonly #entries = new Map<string, Entry>();
  /** Tabs are opened and closed one at a time, because a profile can be open in only one Chromium. */
  readonly #queue = new PQueue({ concurrency: 1 });
  #closed = false;

  constructor(readonly clock: Clock) {}

  #tabsOf(profile: string): Tab[] {
    return [...this.#entries.values()].filter((entry) => entry.profile === profile).map(({ tab }) => tab);
  }

  #route(profile: string, route: Route): Promise<void> {
    const request = route.request();
    const page = pageOf(request);
    const tabs = this.#tabsOf(profile);
    const allowed =
      READ_METHODS.includes(request.method()) ||
      (page ? tabs.find((tab) => tab.owns(page))?.allows(request) : tabs.some(({ state }) => state === 'approved'));
    // The `aborted` code leaves the page as it is, without an error page.
    return allowed ? route.continue() : route.abort('aborted');
  }

  async #start(owner: Owner, profile: string): Promise<BrowserContext> {
    const browser = await launch(owner.client, profile);
    this.#browsers.set(profile, browser);
    browser.on('close', () => this.#browsers.get(profile) === browser && this.#browsers.delete(profile));
    await browser.route('**/*', (route) => this.#route(profile, route).catch(() => {}));
    return browser;
  }

  async #remove(key: string, stillNeeded?: string): Promise<void> {
    const entry = this.#entries.get(key);
    if (!entry) return;
    entry.cancel();
    this.#entries.delete(key);
    await entry.tab.close();
    if (entry.profile === stillNeeded || this.#tabsOf(entry.profile).length) return;
    await this.#browsers.get(entry.profile)?.close();
  }

  #touch(key: string, entry: Omit<Entry, 'cancel'>, idle: number): Tab {
    this.#entries.get(key)?.cancel();
    this.#entries.delete(key);
    const cancel = this.clock.after(idle, () => void this.#queue.add(() => this.#remove(key)).catch(() => {}));
    this.#entries.set(key, { ...entry, cancel });
    return entry.tab;
  }

  /** Opens a blank tab, replacing the conversation's previous one. */
  open(owner: Owner): Promise<Tab> {
    const [key, profile] = [keyOf(owner), profileOf(owner)];
    return this.#queue.add(async () => {
      if (this.#closed) throw new UserError('The bot is stopping.');
      await this.#remove(key, profile);
      for (const old of [...this.#entries.keys()].slice(0, 1 - MAX_TABS)) await this.#remove(old, profile);
      const browser = this.#browsers.get(profile) ?? (await this.#start(owner, profile));
      return this.#touch(key, { tab: new Tab(await browser.newPage(), this.clock), profile }, IDLE_TIMEOUT);
    });
  }

  current(owner: Owner, idle = IDLE_TIMEOUT): Tab {
    const entry = this.#entries.get(keyOf(owner));
    if (entry && !entry.tab.page.isClosed()) return this.#touch(keyOf(owner), entry, idle);
    throw new UserError('No page is open here, or it was closed. Start again with browser_open.');
  }

  /** Ends every browser whose profile is in this client's folder. */
  release(folder: string): Promise<void> {
    return this.#queue.add(async () => {
      for (const [key, { profile }] of [...this.#entries])
        if (profile.startsWith(folder + path.sep)) await this.#remove(key);
    });
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#queue.add(async () => {
      for (const { cancel } of this.#entries.values()) cancel();
      this.#entries.clear();
      await Promise.allSettled([...this.#browsers.values()].map((browser) => browser.close()));
    });
  }
}
