import { UserError } from '../../base/errors.ts';
import { keepingWording } from '../../base/wording/keeping.ts';
import { readEnvironment } from '../../clients/environment.ts';
import { erasableClients } from '../../keeping/erase.ts';
import { canAsk, type Invocation, tell } from '../command.ts';
import { callOwner } from '../owner.ts';
import { ask } from '../prompt.ts';

export async function run({ home, language, say, flags, operands: [id = ''] }: Invocation): Promise<undefined> {
  const words = keepingWording[language];
  const ids = erasableClients(home);
  if (!ids.includes(id)) throw new UserError(say.unknownClient(id, ids));
  if (!('yes' in flags)) {
    if (!canAsk()) throw new UserError(words.needsYes(id));
    if ((await ask(words.confirmErase(id))) !== id) throw new UserError(words.notErased);
  }
  const remains = await callOwner(home, readEnvironment(home, process.env), 'eraseClient', {
    id,
    force: 'force' in flags,
  });
  tell([words.erased(id), ...remains.map((line) => `- ${line}`)].join('\n'));
}
