import fs from 'node:fs';
import path from 'node:path';
import type { Client } from '../../clients/client.ts';

type Configured = Pick<Client, 'settings'>;

const NAMES = ['chromium', 'chromium-browser', 'google-chrome-stable', 'google-chrome'];
const ON_MACOS = ['Chromium', 'Google Chrome'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

const found = new Map<string | undefined, string | undefined>();
let hasPlaywright: boolean | undefined;

function canRun(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

export function chromiumPath({ settings: { browser } }: Configured): string | undefined {
  if (!found.has(browser.executable)) {
    const folders = (process.env.PATH ?? '').split(path.delimiter).filter(Boolean);
    const names = browser.executable ? [browser.executable] : [...NAMES, ...ON_MACOS];
    const files = names.flatMap((name) => (path.isAbsolute(name) ? name : folders.map((one) => path.join(one, name))));
    found.set(browser.executable, files.find(canRun));
  }
  return found.get(browser.executable);
}

function resolves(name: string): boolean {
  try {
    return Boolean(import.meta.resolve(name));
  } catch {
    return false;
  }
}

export function browserNeeds(client: Configured): string | undefined {
  hasPlaywright ??= resolves('playwright-core');
  if (!hasPlaywright) return "Run npm install --include=optional in Steward's folder for playwright-core, and restart.";
  if (chromiumPath(client)) return undefined;
  return client.settings.browser.executable
    ? 'browser.executable is not a program. Set it to the full path of Chromium or Chrome.'
    : 'Install Chromium (apt install chromium) and restart, or set browser.executable.';
}
