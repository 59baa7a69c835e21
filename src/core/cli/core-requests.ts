// The core's own control requests. See request.ts.
import { z } from 'zod';
import { monthOf, statementCsv } from '../budget/statement.ts';
import { switchPause } from '../commands/pause.ts';
import { INSTALL } from '../store/database.ts';
import { TERMINAL } from '../util/ids.ts';
import { defineRequest, requireClient } from './request.ts';

export const pauseRequest = defineRequest({
  name: 'pause',
  input: z.object({ client: z.string().optional(), paused: z.boolean() }),
  gatewayOnly: true,
  run: ({ app }, { client, paused }) =>
    switchPause(app, {
      id: client ? requireClient(app, client).id : INSTALL,
      paused,
      by: TERMINAL,
      language: app.settings.install.language,
      resume: (id) => `steward resume${id && ` --client ${id}`}`,
      alone: true,
    }),
});

export const statementRequest = defineRequest({
  name: 'statement',
  input: z.object({ client: z.string().optional(), month: z.string() }),
  run({ app }, { client, month }) {
    const { language } = app.settings.install;
    return statementCsv(app, monthOf(app, month, language), language, client ? [client] : undefined);
  },
});

export const inviteRequest = defineRequest({
  name: 'invite',
  input: z.object({}),
  gatewayOnly: true,
  run: ({ app }) => app.features.emit('inviteOperator', app).join('\n'),
});
