// `/client new` and `/client setup`.

import fs from 'node:fs';
import path from 'node:path';
import type { PersonEvent } from '../chat/events.ts';
import type { CommandInvocation } from '../chat/inbox.ts';
import { commandPrefix } from '../chat/platforms.ts';
import type { AdminApp } from '../clients/app.ts';
import { isOperator } from '../clients/roles.ts';
import { addToList, clientFile, setValue } from '../config/edit.ts';
import { ingressMessages } from '../messages/ingress.ts';
import { listFolder, packagePath, writeAtomically } from '../util/files.ts';
import { escapeMarkdown, firstWord, oneLine } from '../util/text.ts';
import { chooseClient, findClient } from './dm-client.ts';

const MAX_NAME = 60;

function create(app: AdminApp, name: string): string {
  const { home } = app;
  const slug =
    name
      .normalize('NFKC')
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, '-')
      .replace(/^-|-$/g, '') || 'client';
  let id = slug;
  for (let count = 2; fs.existsSync(path.join(home, 'clients', id)); count++) id = `${slug}-${count}`;
  const own = path.join(home, 'clients', '_template');
  const template = fs.existsSync(own) ? own : packagePath('clients/_template');
  // Built in a dot folder and renamed, so that it appears whole. The template's client.yaml is only an example.
  const partial = path.join(home, 'clients', `.new-${id}`);
  for (const { name: file } of listFolder(template).filter((entry) => entry.isFile() && entry.name.endsWith('.md'))) {
    writeAtomically(path.join(partial, file), fs.readFileSync(path.join(template, file)));
  }
  setValue(clientFile(app, path.basename(partial)), ['name'], name);
  fs.renameSync(partial, path.join(home, 'clients', id));
  return id;
}

/** `/client new [shared] NAME`. If a client of that name exists, the channel is added to it. */
export function newClient(app: AdminApp, event: CommandInvocation, args: string): string {
  const { install, clients } = app.settings;
  const messages = ingressMessages[install.language];
  const { channel } = event.place;
  const prefix = commandPrefix(app, channel);
  if (!isOperator(install, event.sender.id)) return messages.operatorsOnly;
  const [first, rest] = firstWord(args);
  const saysShared = first === 'shared' && rest !== '' && !event.direct;
  const name = oneLine(saysShared ? rest : args);
  if (!name || name.length > MAX_NAME) return messages.nameTheClient(prefix);
  const owner = event.direct ? undefined : app.clientOfChannel(channel);
  if (owner) return messages.alreadyMapped(escapeMarkdown(owner.settings.name));

  const existing = findClient([...clients.values()], name);
  const id = existing?.id ?? create(app, name);
  const shared = saysShared || event.external;
  if (!event.direct) addToList(clientFile(app, id), shared ? 'shared_channels' : 'channels', channel);
  app.reload();
  const client = app.settings.clients.get(id);
  if (!client) throw new Error(`The new client ${id} did not load`);
  const lines = [
    !existing && messages.created(escapeMarkdown(client.name), id),
    event.direct ? chooseClient(app, event.sender.id, client) : messages.mapped(escapeMarkdown(client.name), shared),
    !existing && messages.setUpNext(prefix),
  ];
  return lines.filter(Boolean).join(' ');
}

/** `/client setup` is work for the agent, so it is turned into a message, with any files that came with it. */
export function asSetupRequest(
  event: PersonEvent | CommandInvocation,
  original: PersonEvent,
  now: number,
): PersonEvent | CommandInvocation {
  if (event.kind !== 'command' || event.name !== 'client' || firstWord(event.args)[0] !== 'setup') return event;
  if (original.kind === 'message') return { ...original, addressee: 'bot', setup: true };
  const { key, place, sender, direct, external, args } = event;
  const origin = { key, place, sender, direct, external, inThread: false, at: now };
  return { kind: 'message', ...origin, messageId: key, text: `/client ${args}`, addressee: 'bot', setup: true };
}
