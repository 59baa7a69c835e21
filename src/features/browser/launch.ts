import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { type BrowserContext, chromium } from 'playwright-core';
import type { Client } from '../../core/clients/client.ts';
import { confinedPrefix } from '../../core/subprocess/confine.ts';
import { programFiles } from '../../core/subprocess/host-paths.ts';
import { messageOf, UserError } from '../../core/util/errors.ts';
import { writeAtomically } from '../../core/util/files.ts';
import { chromiumPath, hasOwnSandbox } from './installed.ts';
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

/** Chromium's launcher scripts and the administrator's policies. */
const SETTINGS = ['/etc/chromium', '/etc/chromium.d', '/etc/opt/chrome'];

const shellQuoted = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

/** Playwright starts the browser itself, so it is given a script that starts it in bubblewrap. */
function confinedLauncher(client: Pick<Client, 'home'>, chromium: string, profile: string): string {
  const read = [...programFiles(chromium), ...SETTINGS];
  const prefix = confinedPrefix({ read, write: [profile], hidden: [client.home], network: true });
  if (!prefix.length) return chromium;
  // Beside the profile, where the browser cannot change it.
  const script = `${profile}.sh`;
  writeAtomically(script, `#!/bin/sh\nexec ${[...prefix, chromium].map(shellQuoted).join(' ')} "$@"\n`, 0o700);
  return script;
}

const startChromium = (executablePath: string, profile: string, proxyPort: number, timeout = 60_000) =>
  chromium.launchPersistentContext(profile, {
    executablePath,
    args: [...FLAGS, `--proxy-server=http://127.0.0.1:${proxyPort}`],
    chromiumSandbox: hasOwnSandbox(),
    // The bot's secrets stay out of a process that runs strangers' code.
    env: { PATH: process.env.PATH, HOME: profile, LANG: 'C.UTF-8' },
    acceptDownloads: false,
    serviceWorkers: 'block',
    viewport: { width: 1280, height: 900 },
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
    timeout,
  });

/** Tries it on an empty profile. False too where there is no bubblewrap to try. */
export async function failsInBubblewrap(client: Pick<Client, 'home' | 'settings'>): Promise<boolean> {
  const program = chromiumPath(client) ?? '';
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'steward-browser-'));
  const profile = path.join(folder, 'profile');
  fs.mkdirSync(profile);
  // It opens no page, and whatever it asks for by itself is refused.
  const proxy = net.createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  try {
    await once(proxy, 'listening');
    const launcher = confinedLauncher(client, program, profile);
    if (launcher === program) return false;
    const { port } = proxy.address() as net.AddressInfo;
    const browser = await startChromium(launcher, profile, port, 20_000).catch(() => undefined);
    await browser?.close();
    return !browser;
  } finally {
    proxy.close();
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

export async function launch(client: Client, profile: string): Promise<BrowserContext> {
  fs.mkdirSync(profile, { recursive: true, mode: 0o700 });
  const proxy = await startProxy(client);
  const program = chromiumPath(client) ?? '';
  const start = (executable: string) => startChromium(executable, profile, proxy.port);
  try {
    const launcher = confinedLauncher(client, program, profile);
    const browser = await start(launcher).catch((error: unknown) => {
      // A snap cannot start in bubblewrap, and AppArmor may forbid one sandbox inside another.
      // Chromium's own then keeps pages from the disk. It never runs with neither.
      if (launcher === program || !hasOwnSandbox()) throw error;
      return start(program);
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
