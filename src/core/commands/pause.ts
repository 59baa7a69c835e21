// Pausing and resuming, for chat and the CLI alike. The caller has checked that the person may.

import { pauses, setPaused } from '../budget/pause.ts';
import type { App } from '../clients/app.ts';
import type { Language } from '../messages/language.ts';
import { pauseMessages } from '../messages/pause.ts';
import { INSTALL } from '../store/database.ts';
import type { Address } from '../util/ids.ts';
import { escapeMarkdown } from '../util/text.ts';

interface PauseRequest {
  /** A client's id, or `INSTALL` for everything. */
  id: string;
  paused: boolean;
  by: Address;
  language: Language;
  /** The command that resumes `id`, as the reader would type it. */
  resume(id: string): string;
  /** Only the person reads the reply, so it may name other clients. */
  alone: boolean;
}

export function switchPause({ install, settings }: App, request: PauseRequest): string {
  const { id, paused, resume } = request;
  const messages = pauseMessages[request.language];
  const nameOf = (client: string) => escapeMarkdown(settings.clients.get(client)?.name ?? client);
  const changed = setPaused(install, id, paused, request.by);
  if (paused) return id === INSTALL ? messages.allPaused(resume(id)) : messages.paused(nameOf(id), resume(id));
  const left = pauses(install);
  if (left.has(INSTALL)) return messages.underPauseOfAll(nameOf(id), resume(INSTALL));
  if (id !== INSTALL) return changed ? messages.resumed(nameOf(id)) : messages.notPaused(nameOf(id));
  const names = [...left.keys()].filter((client) => settings.clients.has(client)).map(nameOf);
  const rest = request.alone ? messages.stillPaused(names) : messages.someStillPaused(names.length);
  return [changed ? messages.allResumed : messages.noPauseOfAll, ...(names.length ? [rest] : [])].join(' ');
}
