// Pausing and resuming, for chat and the CLI alike. The caller has checked that the person may.

import { pauses, setPaused } from '../budget/pause.ts';
import type { App } from '../clients/app.ts';
import type { Language } from '../messages/language.ts';
import { pauseMessages } from '../messages/pause.ts';
import { INSTALL } from '../store/database.ts';
import type { Address } from '../util/ids.ts';
import { escapeMarkdown } from '../util/text.ts';

interface Order {
  /** A client's, or `INSTALL` for everything. */
  id: string;
  paused: boolean;
  by: Address;
  language: Language;
  /** The command that lifts that pause, where the reply is read. */
  resume(id: string): string;
  /** Only the person reads the reply, so it may name other clients. */
  alone: boolean;
}

export function switchPause({ install, settings }: App, order: Order): string {
  const { id, paused, resume } = order;
  const words = pauseMessages[order.language];
  const nameOf = (client: string) => escapeMarkdown(settings.clients.get(client)?.name ?? client);
  const changed = setPaused(install, id, paused, order.by);
  if (paused) return id === INSTALL ? words.allPaused(resume(id)) : words.paused(nameOf(id), resume(id));
  const left = pauses(install);
  if (left.has(INSTALL)) return words.underPauseOfAll(nameOf(id), resume(INSTALL));
  if (id !== INSTALL) return changed ? words.resumed(nameOf(id)) : words.notPaused(nameOf(id));
  const names = [...left.keys()].filter((client) => settings.clients.has(client)).map(nameOf);
  const rest = order.alone ? words.stillPaused(names) : words.someStillPaused(names.length);
  return [changed ? words.allResumed : words.noPauseOfAll, ...(names.length ? [rest] : [])].join(' ');
}
