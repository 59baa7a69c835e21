import type { Sender } from '../../core/chat/events.ts';
import type { Invocation } from '../../core/chat/inbox.ts';
import type { App } from '../../core/clients/app.ts';
import { isOperator, mayDecide } from '../../core/clients/roles.ts';
import { answer, type Command, privately, type Reply } from '../../core/commands/command.ts';
import type { Language } from '../../core/messages/language.ts';
import { messageOf } from '../../core/util/errors.ts';
import { escapeMarkdown } from '../../core/util/text.ts';
import { dashboardLinkMessages } from './link-messages.ts';

/** A sign-in link, and Markdown on how to use it. */
export type Linker = (person: Sender, language: Language) => Promise<{ url: string; notes: string[] }>;

/** The link follows in a message of its own, since the server may have to start first. */
function sendDashboardLink(app: App, event: Invocation, language: Language, link: Linker): Reply {
  const { install } = app;
  const { sender } = event;
  const { operators } = app.settings.install;
  const words = dashboardLinkMessages[language];
  const decides = app.clientsOf(sender.id).some((settings) => mayDecide({ settings, operators }, sender.id));
  if (!decides && !isOperator({ operators }, sender.id)) return privately(event, words.deciders);
  link(sender, language)
    .then(
      ({ url, notes }) => [words.link(url), ...notes].join('\n\n'),
      (error: unknown) => escapeMarkdown(messageOf(error)),
    )
    .then((text) => install.commit(() => answer(install, event, text, true)))
    // Only a database that cannot be written gets here, and the worker reports that.
    .catch(() => {});
  return undefined;
}

export const dashboardCommand = (link: Linker): Command => ({
  name: 'dashboard',
  description: { en: 'Get a private link to the dashboard', zh: '获取控制台的私人链接' },
  runGlobally: (app, event, client) =>
    sendDashboardLink(app, event, (client?.settings ?? app.settings.install).language, link),
});
