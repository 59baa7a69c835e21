// What the browser tools do. This file loads Playwright, so tools.ts imports it on first use.
import type { Locator } from 'playwright-core';
import { formatPage } from '../../core/tools/paging.ts';
import type { ToolContext, ToolResult } from '../../core/tools/tool.ts';
import { type Clock, HOUR, MINUTE } from '../../core/util/clock.ts';
import { messageOf, OutsideError, UserError } from '../../core/util/errors.ts';
import { newId, sha256 } from '../../core/util/ids.ts';
import { isSecretName, redact } from '../../core/util/secrets.ts';
import { canonicalJson, clip, oneLine } from '../../core/util/text.ts';
import { deadline } from '../../core/util/timeout.ts';
import { imageForModel } from '../documents/index.ts';
import { atPath, saveFile } from '../files/index.ts';
import { webUrl } from '../web/index.ts';
import { blockForms, inspect, unblockForms } from './in-page.ts';
import { checkReachable } from './proxy.ts';
import type { Tab } from './tab.ts';
import { Tabs } from './tabs.ts';

/** The form as shown on the approval card. It is checked against the page before it is submitted. */
export interface Submission {
  ref: string;
  page?: string;
  control?: string;
  action?: string;
  fields?: string[];
}

/** How long a tab stays open while its form waits for approval. */
const APPROVAL_IDLE_TIMEOUT = 2 * HOUR;

function toUserError(error: unknown): UserError {
  if (error instanceof UserError) return error;
  const message = messageOf(error);
  if (message.includes('Download is starting')) return new UserError('That is a download. Read it with fetch_url.');
  if (message.includes('ERR_TUNNEL'))
    return new UserError('It leads to a private address, or one that does not answer.');
  return new OutsideError(
    `The browser failed: ${/net::\w+/.exec(message)?.[0] ?? clip(message.split('\n')[0] ?? '', 200)}`,
  );
}

/** Runs `work` with a time limit. The tab is closed on timeout or stop, which ends a call that hangs. */
async function inTab<T>(tab: Tab, { signal }: ToolContext, work: () => Promise<T>): Promise<T> {
  if (signal.aborted) throw new UserError('It was stopped.');
  const limit = deadline(tab.clock, MINUTE, signal);
  limit.signal.addEventListener('abort', () => void tab.close());
  try {
    return await work();
  } catch (error) {
    throw signal.aborted ? new UserError('It was stopped.') : toUserError(error);
  } finally {
    limit.cancel();
  }
}

async function pageOutline({ page }: Tab, { client }: ToolContext, notice = '', offset = 0): Promise<ToolResult> {
  if (!/^(https?:|about:blank)/.test(page.url())) throw new UserError('That page could not be opened.');
  const outline = (await page.ariaSnapshot({ mode: 'ai' }))
    .replace(/ \[cursor=pointer\]/g, '')
    .replace(/^ *- generic( \[active\])? \[ref=\w+\]:\n/gm, '')
    .replace(/^ +/gm, (indent) => indent.slice(indent.length / 2));
  const heading = [notice, page.url(), clip(await page.title(), 200)].filter(Boolean).join('\n');
  return { text: formatPage(heading, outline, offset, client), untrusted: true };
}

async function findElement({ page }: Tab, ref: string): Promise<Locator> {
  const locator = page.locator(`aria-ref=${ref}`);
  if (await locator.count().catch(() => 0)) return locator;
  throw new UserError(`There is no ${ref} on the page now. Get fresh refs with browser_read.`);
}

async function describeControl(tab: Tab, ref: string) {
  const locator = await findElement(tab, ref);
  const found = await locator.evaluate(inspect);
  const fields = found.fields
    .filter(({ type, value }) => type !== 'hidden' && value)
    .map(({ name = '', type, value }) => `${name}: ${type === 'password' || isSecretName(name) ? '(hidden)' : value}`);
  const shown: Submission = {
    ref,
    page: redact(tab.page.url()),
    control: redact(clip(oneLine(found.label), 100)),
    action: found.action && redact(found.action),
    fields: fields.map(redact),
  };
  return { ...found, locator, shown, digest: sha256(canonicalJson([tab.page.url(), found])) };
}

const submitHint = (shown: Submission) => `To ask for approval, call browser_submit with ${JSON.stringify(shown)}`;

async function verifySubmission(tab: Tab, given: Submission) {
  const found = await describeControl(tab, given.ref);
  if (canonicalJson(given) === canonicalJson(found.shown)) return found;
  throw new OutsideError(`Not sent: the arguments must say what the page holds now. ${submitHint(found.shown)}`);
}

export function browserActions(clock: Clock) {
  const tabs = new Tabs(clock);

  /** Runs an action on the current tab, and returns the page's outline afterwards. */
  function act(context: ToolContext, action: (tab: Tab) => Promise<string>) {
    const tab = tabs.current(context);
    return inTab(tab, context, async () => {
      Object.assign(tab, { state: 'touched', blocked: 0 });
      const notice = await action(tab).finally(() => Object.assign(tab, { state: 'touched' }));
      return pageOutline(tab, context, notice);
    });
  }

  return {
    async open({ url: written }: { url: string }, context: ToolContext) {
      const url = webUrl(written);
      // The proxy would refuse the URL too, but Chromium would not report the reason.
      await checkReachable(url, context.client);
      const tab = await tabs.open(context);
      return inTab(tab, context, async () => {
        const response = await tab.page.goto(url.href, { waitUntil: 'domcontentloaded', timeout: 30_000 });
        await tab.waitUntilLoaded(context.signal);
        return pageOutline(tab, context, response && !response.ok() ? `The status was ${response.status()}.` : '');
      });
    },

    read({ offset }: { offset?: number }, context: ToolContext) {
      const tab = tabs.current(context);
      return inTab(tab, context, () => pageOutline(tab, context, '', offset));
    },

    click: ({ ref }: { ref: string }, context: ToolContext) =>
      act(context, async (tab) => {
        const { locator, submits, shown } = await describeControl(tab, ref);
        if (submits) return `Not clicked: it submits a form. ${submitHint(shown)}`;
        const hold = await locator.evaluateHandle(blockForms);
        let caught: boolean;
        try {
          await locator.click();
          await tab.waitUntilLoaded(context.signal);
        } finally {
          caught = await hold.evaluate(unblockForms).catch(() => false);
        }
        return caught || tab.blocked ? `The page tried to send data, which was blocked. ${submitHint(shown)}` : '';
      }),

    type: ({ ref, text }: { ref: string; text: string }, context: ToolContext) =>
      act(context, async (tab) => {
        const { locator, tag } = await describeControl(tab, ref);
        await (tag === 'SELECT' ? locator.selectOption(text) : locator.fill(text));
        await tab.waitUntilLoaded(context.signal);
        return tab.blocked ? 'The page tried to send data, which was blocked. Sending takes browser_submit.' : '';
      }),

    url: (context: ToolContext) => tabs.current(context, APPROVAL_IDLE_TIMEOUT).page.url(),

    target(given: Submission, context: ToolContext) {
      const tab = tabs.current(context, APPROVAL_IDLE_TIMEOUT);
      return inTab(tab, context, async () => (await verifySubmission(tab, given)).digest);
    },

    submit: (given: Submission, context: ToolContext) =>
      act(context, async (tab) => {
        const { locator, takesText } = await verifySubmission(tab, given);
        tab.state = 'approved';
        try {
          await (takesText ? locator.press('Enter', { timeout: 30_000 }) : locator.click({ timeout: 30_000 }));
        } catch (error) {
          throw new OutsideError(
            `${toUserError(error).message} It may have been sent all the same: read the page first.`,
          );
        }
        await tab.waitUntilLoaded(context.signal);
        return takesText ? 'Enter was pressed.' : 'It was clicked.';
      }),

    screenshot({ full_page }: { full_page?: boolean }, context: ToolContext): Promise<ToolResult> {
      const tab = tabs.current(context);
      return inTab(tab, context, async () => {
        // Models take no image over 8,000 pixels high.
        const area = { x: 0, y: 0, width: 1280, height: 7500 };
        const bytes = await tab.page.screenshot({ type: 'jpeg', quality: 80, fullPage: full_page, clip: area });
        const folder = context.scope.audience.startsWith('private:') ? 'private/screenshots' : 'screenshots';
        const name = `${folder}/${newId()}.jpg`;
        await atPath(name, context, (at) => saveFile({ client: context.client, scope: context.scope }, at, bytes));
        return {
          text: `${tab.page.url()}\nSaved as ${name}`,
          images: [await imageForModel(bytes, context.signal)],
          untrusted: true,
        };
      });
    },

    release: (folder: string) => tabs.release(folder),
    close: () => tabs.close(),
  };
}
