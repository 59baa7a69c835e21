// One home's part in moving a client. It never replaces or deletes data that another home does not hold.
import fs from 'node:fs';
import path from 'node:path';
import type { ClientRegistry } from '../core/clients/registry.ts';
import { ID_FILE } from '../core/clients/stable-ids.ts';
import { hasHeldEvents } from '../core/ingress/held-events.ts';
import { getState, setState, statesUnder } from '../core/store/state.ts';
import { listFolder, syncFolder } from '../core/util/files.ts';
import { exportClient, unpackClient } from '../features/backup/index.ts';

interface Step {
  client: string;
  move: string;
}

export interface ClientTransfer {
  /** Returns the archive's size, or null while the client has work in flight. */
  pack(input: Step): Promise<number | null>;
  read(input: Step & { offset: number }): Promise<string>;
  write(input: Step & { offset: number; base64: string }): Promise<void>;
  unpack(input: Step): Promise<void>;
}

const CHUNK = 2 ** 20;
const TRANSIT = '.moving';

/**
 * Set while this home's copy of a client is not the live one: it has been sent away, or has arrived in an unfinished
 * move.
 */
const spareKey = (client: string) => `spare:${client}`;

/** Every home has a client's settings and stable id. The rest of its folder moves. */
const dataIn = (folder: string): string[] =>
  listFolder(folder)
    .map(({ name }) => name)
    .filter((name) => name !== 'client.yaml' && name !== ID_FILE);

function clearData(registry: ClientRegistry, client: string): void {
  const { home } = registry;
  registry.abandon(client, path.join(home, TRANSIT, 'late'));
  const folder = path.join(home, 'clients', client);
  for (const name of dataIn(folder)) fs.rmSync(path.join(folder, name), { recursive: true, force: true });
}

/** Marks this home's copy as the live one. Call it before serving the client again. */
export function claimCopy({ install }: ClientRegistry, client: string): void {
  if (getState(install, spareKey(client))) setState(install, spareKey(client), undefined);
}

const archiveOf = (home: string, { move }: Step) => path.join(home, TRANSIT, `${move.replace(/\W/g, '')}.tar.gz`);

const removeTransit = (home: string) => fs.rmSync(path.join(home, TRANSIT), { recursive: true, force: true });

export function discardArchive({ home }: ClientRegistry, step: Step): void {
  if (fs.existsSync(archiveOf(home, step))) removeTransit(home);
}

/** Run on the gateway at startup, since a crash may have come between a move's commit and its cleanup. */
export function cleanUpMoves(registry: ClientRegistry): void {
  for (const [key, move] of Object.entries(statesUnder(registry.install, spareKey('')))) {
    const client = key.slice(spareKey('').length);
    if (registry.placement.owns(client)) claimCopy(registry, client);
    else retireCopy(registry, { client, move });
  }
  removeTransit(registry.home);
}

export function retireCopy(registry: ClientRegistry, { client, move }: Step): void {
  const { install, placement, home } = registry;
  discardArchive(registry, { client, move });
  if (placement.owns(client) || getState(install, spareKey(client)) !== move) return;
  clearData(registry, client);
  removeTransit(home);
  setState(install, spareKey(client), undefined);
}

export function clientTransfer(registry: ClientRegistry, busyWith: (client: string) => boolean): ClientTransfer {
  const { home, install, placement } = registry;
  const transit = path.join(home, TRANSIT);
  const fileOf = (step: Step) => archiveOf(home, step);
  const clearTransit = () => {
    removeTransit(home);
    fs.mkdirSync(transit, { mode: 0o700 });
  };
  const requireUnowned = ({ client }: Step) => {
    const stored = registry.stored(client);
    if (placement.owns(client) || !stored) throw new Error(`${client} is in use here, or is not configured.`);
    return stored;
  };
  return {
    async pack(step) {
      requireUnowned(step);
      if (busyWith(step.client) || (placement.isWorker && hasHeldEvents(install, step.client))) return null;
      clearTransit();
      await exportClient(requireUnowned(step), fileOf(step), { secrets: true, copies: true });
      requireUnowned(step);
      setState(install, spareKey(step.client), step.move);
      return fs.statSync(fileOf(step)).size;
    },
    async read(step) {
      const [file, bytes] = [fs.openSync(fileOf(step), 'r'), Buffer.alloc(CHUNK)];
      try {
        return bytes.subarray(0, fs.readSync(file, bytes, 0, CHUNK, step.offset)).toString('base64');
      } finally {
        fs.closeSync(file);
      }
    },
    async write(step) {
      if (!fs.existsSync(fileOf(step))) clearTransit();
      const file = fs.openSync(fileOf(step), fs.constants.O_WRONLY | fs.constants.O_CREAT, 0o600);
      try {
        const bytes = Buffer.from(step.base64, 'base64');
        fs.writeSync(file, bytes, 0, bytes.length, step.offset);
      } finally {
        fs.closeSync(file);
      }
    },
    async unpack(step) {
      const { client, move } = step;
      const [folder, arrived] = [path.join(home, 'clients', client), path.join(transit, 'client')];
      await unpackClient(fileOf(step), arrived);
      requireUnowned(step);
      const inTheWay = dataIn(folder);
      if (inTheWay.length && !getState(install, spareKey(client)))
        throw new Error(`${folder} holds ${inTheWay[0]} already. Move that folder's data away.`);
      setState(install, spareKey(client), move);
      clearData(registry, client);
      for (const name of dataIn(arrived)) fs.renameSync(path.join(arrived, name), path.join(folder, name));
      syncFolder(folder);
      registry.due.set(client, 0);
      removeTransit(home);
    },
  };
}
