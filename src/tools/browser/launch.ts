import fs from 'node:fs';
import { type BrowserContext, chromium } from 'playwright-core';
import { messageOf, UserError } from '../../base/errors.ts';
import type { Client } from '../../clients/client.ts';
import { chromiumPath } from './installed.ts';
import { startProxy } from './proxy.ts';

const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  // Chromium would otherwise reach loopback and link-local addresses directly.
  '--proxy-bypass-list=<-loopback>',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  // Builds differ in which of the two they read.
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
];

/** Ways of sending that request routing does not see. */
const REMOVED = ['RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport', 'SharedWorker', 'fetchLater'];

export async function launch(client: Client, profile: string): Promise<BrowserContext> {
  fs.mkdirSync(profile, { recursive: true, mode: 0o700 });
  const proxy = await startProxy(client);
  try {
    const browser = await chromium.launchPersistentContext(profile, {
      executablePath: chromiumPath(client),
      args: [...FLAGS, `--proxy-server=http://127.0.0.1:${proxy.port}`],
      // Chromium will not start its sandbox as root.
      chromiumSandbox: process.getuid?.() !== 0,
      // The bot's secrets stay out of a process that runs strangers' code.
      env: { PATH: process.env.PATH, HOME: profile, LANG: 'C.UTF-8' },
      acceptDownloads: false,
      serviceWorkers: 'block',
      viewport: { width: 1280, height: 900 },
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
      timeout: 60_000,
    });
    browser.on('close', () => proxy.close());
    browser.setDefaultTimeout(10_000);
    await browser.addInitScript(REMOVED.map((name) => `delete globalThis.${name};`).join(''));
    return browser;
  } catch (error) {
    proxy.close();
    if (!/sandboxing failed|No usable sandbox/i.test(messageOf(error))) throw error;
    throw new UserError(
      'Chromium could not start its sandbox. An operator must allow user namespaces: see docs/web.md.',
    );
  }
}
