// What the gateway does with a message from a worker's spool.

import type { Directory } from '../core/clients/registry.ts';
import { operatorPlaces } from '../core/clients/roles.ts';
import { admit } from '../core/ingress/admit.ts';
import { postCard, say } from '../core/store/outbox.ts';
import type { ForGateway } from '../core/store/shard-schema.ts';
import { findSeen, firstTime, getState, setState } from '../core/store/state.ts';
import { UserError } from '../core/util/errors.ts';
import type { Log } from '../core/util/log.ts';
import { clip, fenced, literal } from '../core/util/text.ts';
import { takeResults } from '../features/learning/trials/remote.ts';
import { countUse } from '../features/skills/ledger.ts';
import { type Staged, stage } from '../features/skills/staging.ts';
import { takeEdit } from './config-copy.ts';
import { shardWording } from './messages.ts';
import type { Spooled } from './relay.ts';

function act(directory: Directory, shard: string, message: ForGateway): void {
  const { install, library, settings } = directory;
  if (message.kind === 'order') {
    const client = directory.reach(message.client);
    if (client) admit(client, message.event);
  } else if (message.kind === 'stage') {
    const bundle = message.files.map(({ base64, ...file }) => ({ ...file, bytes: Buffer.from(base64, 'base64') }));
    stage(library, { ...(message.staged as Staged), bundle }, message.places);
  } else if (message.kind === 'card') {
    install.commit(() => {
      if (getState(install, message.topic)) return;
      setState(install, message.topic, 'open');
      postCard(install, message.topic, message.places, message.post);
    });
  } else if (message.kind === 'used') countUse(library, message.skill);
  else if (message.kind === 'readers') directory.readers.apply(message.change, shard);
  else if (message.kind === 'results') takeResults(directory, shard, message);
  else if (!takeEdit(directory.home, message)) {
    const title = shardWording[settings.install.language].editClashes(literal(message.path), literal(shard));
    // A person's profile is not for the operators' channel.
    const text = message.path.startsWith('people/')
      ? title
      : `${title}\n\n${fenced(clip(message.after ?? '', 20_000))}`;
    install.commit(() => {
      for (const place of operatorPlaces(settings.install)) say(install, place, text);
    });
  }
}

/** A crash between an act and its mark repeats the act, and at worst counts one use twice. */
export function takeFromWorker(directory: Directory, shard: string, batch: Spooled[], log: Log): void {
  const { install } = directory;
  for (const { key, message } of batch) {
    if (findSeen(install, `spool:${key}`)) continue;
    try {
      act(directory, shard, message as ForGateway);
    } catch (error) {
      // It would be refused every time, and hold up all that is behind it.
      if (!(error instanceof UserError) || error.cause) throw error;
      log.error({ err: error, shard, kind: message.kind }, "a worker's message was refused");
    }
    firstTime(install, `spool:${key}`);
  }
}
