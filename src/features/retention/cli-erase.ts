import { canAsk, type Invocation, printNotice } from '../../core/cli/command.ts';
import { ask } from '../../core/cli/prompt.ts';
import { UserError } from '../../core/util/errors.ts';
import { erasableClients } from './erase-client.ts';
import { retentionMessages } from './messages.ts';
import { eraseClientRequest } from './requests.ts';

export async function run({
  home,
  language,
  call,
  messages: cli,
  flags,
  operands: [id = ''],
}: Invocation): Promise<undefined> {
  const messages = retentionMessages[language];
  const ids = erasableClients(home);
  if (!ids.includes(id)) throw new UserError(cli.unknownClient(id, ids));
  if (!('yes' in flags)) {
    if (!canAsk()) throw new UserError(messages.needsYes(id));
    if ((await ask(messages.confirmErase(id))) !== id) throw new UserError(messages.notErased);
  }
  const remains = await call(eraseClientRequest, { id, force: 'force' in flags });
  printNotice([messages.erased(id), ...remains.map((line) => `- ${line}`)].join('\n'));
}
