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
  // Chromium builds differ in which of these two flags they read.
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
];

/** Web APIs that can send data without passing through Playwright's request routing. */
const DISABLED_APIS = ['RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport', 'SharedWorker', 'fetchLater'];

/** Chromium's launcher scripts and the administrator's policies. */
const SETTINGS = ['/etc/chromium', '/etc/chromium.d', '/etc/opt/chrome'];

const shellQuoted = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

/** Returns the executable to give Playwright: a script that starts Chromium in bubblewrap, if that is available. */
function confinedLauncher(client: Pick<Client, 'home'>, chromium: string, profile: string): string {
  const read = [...programFiles(chromium), ...SETTINGS];
  const prefix = confinedPrefix({ read, write: [profile], hidden: [client.home], network: true });
  if (!prefix.length) return chromium;
  // The script is outside the profile folder, so the browser cannot change it.
  const script = `${profile}.sh`;
  writeAtomically(script, `#!/bin/sh\nexec ${[...prefix, chromium].map(shellQuoted).join(' ')} "$@"\n`, 0o700);
  return script;
}

const startChromium = (executablePath: string, profile: string, proxyPort: number, timeout = 60_000) =>
  chromium.launchPersistentContext(profile, {
    executablePath,
    args: [...FLAGS, `--proxy-server=http://127.0.0.1:${proxyPort}`],
    chromiumSandbox: hasOwnSandbox(),
    // Chromium runs untrusted code, so it does not get the bot's environment variables.
    env: { PATH: process.env.PATH, HOME: profile, LANG: 'C.UTF-8' },
    acceptDownloads: false,
    serviceWorkers: 'block',
    viewport: { width: 1280, height: 900 },
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
    timeout,
  });

/** Starts Chromium in bubblewrap with an empty profile. Returns false if it starts or bubblewrap is unavailable. */
export async function failsInBubblewrap(client: Pick<Client, 'home' | 'settings'>): Promise<boolean> {
  const program = chromiumPath(client) ?? '';
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'steward-browser-'));
  const profile = path.join(folder, 'profile');
  fs.mkdirSync(profile);
  // This proxy refuses any request that Chromium makes on its own.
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
      // A snap cannot start in bubblewrap, and AppArmor may forbid nested sandboxes. Chromium then relies on its own
      // sandbox. It is never retried without one.
      if (launcher === program || !hasOwnSandbox()) throw error;
      return start(program);
    });
    browser.on('close', () => proxy.close());
    browser.setDefaultTimeout(10_000);
    await browser.addInitScript(DISABLED_APIS.map((name) => `delete globalThis.${name};`).join(''));
    return browser;
  } catch (error) {
    proxy.close();
    if (!/sandboxing failed|No usable sandbox/i.test(messageOf(error))) throw error;
    throw new UserError(
      'Chromium could not start its sandbox. An operator must allow user namespaces: see docs/web.md.',
    );
  }
}
