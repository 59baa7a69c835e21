import { isValidSlackRequest } from '@slack/bolt';
import { z } from 'zod';
import type { PlatformHost, Webhook } from '../../core/chat/platform.ts';
import { textResponse } from '../../core/http/route.ts';
import { MINUTE } from '../../core/util/clock.ts';
import { parseJson } from '../../core/util/text.ts';
import { EVENTS_PATH } from './manifest.ts';

const Challenge = z.object({ type: z.literal('url_verification'), challenge: z.string() });

/** Events are JSON, commands are a form, and presses are JSON inside a form. */
function parseBody(body: string): unknown {
  if (body.trimStart().startsWith('{')) return parseJson(body);
  const form = Object.fromEntries(new URLSearchParams(body));
  return form.payload ? parseJson(form.payload) : form;
}

export function slackWebhook(
  signingSecret: string,
  host: PlatformHost,
  receive: (body: unknown) => Promise<void>,
): Webhook {
  return {
    path: EVENTS_PATH,
    async handle(request) {
      const body = await request.text();
      const timestamp = Number(request.headers.get('x-slack-request-timestamp'));
      const headers = {
        'x-slack-signature': String(request.headers.get('x-slack-signature')),
        'x-slack-request-timestamp': timestamp,
      };
      const nowMilliseconds = host.clock.now();
      const fresh = Math.abs(nowMilliseconds - timestamp * 1000) <= 5 * MINUTE;
      if (!fresh || !isValidSlackRequest({ signingSecret, body, headers, nowMilliseconds })) {
        host.log.warn({ fresh }, 'Refused a Slack request; check SLACK_SIGNING_SECRET and the system clock');
        return textResponse(401);
      }
      const payload = parseBody(body);
      if (payload === undefined) return textResponse(400);
      const challenge = Challenge.safeParse(payload).data?.challenge;
      if (challenge !== undefined) return textResponse(200, challenge, { 'content-type': 'text/plain' });
      try {
        await receive(payload);
        return textResponse(200);
      } catch (err) {
        host.log.warn({ err }, 'A Slack event was left unacknowledged');
        return textResponse(503);
      }
    },
  };
}
