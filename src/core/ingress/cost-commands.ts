// `/pause`, `/resume` and `/statement`. The lobby answers them: they may span clients, and must wait behind nothing.

import { monthOf, statementCsv } from '../budget/statement.ts';
import type { Invocation } from '../chat/inbox.ts';
import type { Client } from '../clients/client.ts';
import type { Directory } from '../clients/registry.ts';
import { isOperator, mayDecide } from '../clients/roles.ts';
import { commandMark, type Reply } from '../commands/command.ts';
import { switchPause } from '../commands/pause.ts';
import { budgetWording } from '../messages/budget.ts';
import { pauseWording } from '../messages/pause.ts';
import { addAudit } from '../store/audit.ts';
import { INSTALL } from '../store/database.ts';
import { say } from '../store/outbox.ts';
import { TERMINAL } from '../util/ids.ts';
import { clip, fenced, literal } from '../util/text.ts';
import { standing } from './admit.ts';
import { findClient } from './dm-client.ts';

export const ALL = /^(all|everything|全部|所有)$/i;

function decidedBy({ settings: { install, clients } }: Directory, { sender }: Invocation) {
  return [...clients.values()].filter((settings) => mayDecide({ settings, operators: install.operators }, sender.id));
}

const pauseCommand =
  (paused: boolean) =>
  (directory: Directory, event: Invocation, client: Client | undefined): Reply => {
    const { install } = directory.settings;
    const { language } = client?.settings ?? install;
    const [by, written, mark] = [event.sender.id, event.args.trim(), commandMark(event.place.channel)];
    const theirs = decidedBy(directory, event);
    const named = written ? findClient(theirs, written) : client?.settings;
    const id = ALL.test(written) ? INSTALL : named?.id;
    if (id === undefined && (theirs.length || isOperator(install, by))) {
      const words = pauseWording[language];
      return written ? words.noSuchClient(literal(clip(written, 60))) : words.which(mark + event.name);
    }
    if (id === undefined || !(id === INSTALL ? isOperator(install, by) : theirs.some((one) => one.id === id))) {
      addAudit(directory.install, {
        action: `work.${event.name}-refused`,
        actor: by,
        subject: id === INSTALL ? '*' : (id ?? ''),
      });
      return budgetWording[language][id === INSTALL ? 'operatorsOnly' : 'approversOnly'];
    }
    const resume = (what: string) => `${mark}resume${what === client?.id ? '' : ` ${what || 'all'}`}`;
    return switchPause(directory, { id, paused, by, language, resume, alone: event.direct });
  };

/** A team channel gets its own client's. Anywhere else it covers all the sender's clients, and goes to them alone. */
function statement(directory: Directory, event: Invocation, client: Client | undefined): Reply {
  const { language } = client?.settings ?? directory.settings.install;
  const words = budgetWording[language];
  const operator = isOperator(directory.settings.install, event.sender.id);
  const here = client && !event.direct && !standing(client, event).scope.clientFacing ? client.id : undefined;
  const ids = decidedBy(directory, event).flatMap(({ id }) => (here === undefined || id === here ? [id] : []));
  if (!operator && ids.length === 0) return words.approversOnly;
  const month = monthOf(directory, event.args.trim(), language);
  const csv = statementCsv(directory, month, language, operator && !here ? undefined : ids);
  const text = words.statement(month);
  const fallback = `${text}\n\n${fenced(csv.trim().replaceAll('\r', ''), 'csv')}`;
  if (event.place.channel === TERMINAL) return fallback;
  const file = { name: `statement-${here ? `${here}-` : ''}${month}.csv`, base64: Buffer.from(csv).toString('base64') };
  const inPlace = here !== undefined || event.direct;
  say(directory.install, inPlace ? event.place : { channel: event.sender.id }, { text, file, fallback });
  return inPlace ? undefined : words.sentByDm;
}

export const costCommands = new Map([
  ['pause', pauseCommand(true)],
  ['resume', pauseCommand(false)],
  ['statement', statement],
]);
