// Slack's Web API and Socket Mode on loopback. Any U… is a workspace member, any C… a channel, and U1's DM is D1.
//
// Faults, each a function of the call `{ method, params }`:
//   drop   true: it never arrives         stall   true: it takes effect and is never answered
//   fail   an error name, an HTTP status, or { status, retryAfter }: it is refused that way
import { randomUUID } from 'node:crypto';
import { WebSocketServer } from 'ws';
import { SCOPES } from '../../src/platforms/slack/manifest.ts';
import { listen, replyJson } from '../support/http.ts';
import { buttonsOf, contentRefusal, encode, shownText, viewRefusal } from './slack-limits.ts';

export const BOT = 'U0BOT';
export const TEAM = 'T0HOME';

const dmOf = (user) => `D${user.slice(1)}`;

function parseParams(request, body) {
  if (request.headers['content-type']?.includes('json')) return JSON.parse(body);
  const params: any = Object.fromEntries(new URLSearchParams(body.toString()));
  for (const name of ['blocks', 'metadata', 'view', 'files']) params[name] &&= JSON.parse(params[name]);
  return params;
}

export async function startSlack({ now = Date.now } = {}) {
  const fake = {
    botToken: 'xoxb-0000-test-bot-token',
    appToken: 'xapp-1-test-app-token',
    /** What the bot shows: `{ ts, channel, thread, text, buttons, ephemeralFor?, file?, params }`. */
    messages: [],
    calls: [],
    refused: [],
    modals: [],
    sockets: new Set<any>(),
    /** Envelopes by id. Events among them are sent again on the next connection; clear it to end Slack's retries. */
    unacknowledged: new Map(),
    guests: new Set(),
    connectChannels: new Set(),
    /** Sets of people, by channel. Whoever writes in a channel is in it. */
    members: new Map(),
    /** Fields that override `users.info` and `conversations.info`, by id. */
    users: new Map(),
    channels: new Map(),
    scopes: Object.keys(SCOPES),
    pageSize: 200,
    /** While set, events reach history only, as when Slack has given up on them. */
    offline: false,
    stall: undefined,
    drop: undefined,
    fail: undefined,
  };
  const written = [];
  const uploads = new Map();
  const hosted = new Map();
  const triggers = new Map();
  const responders = new Map();
  const silent = new WeakSet();
  let micros = 0;
  const nextTs = () => {
    micros = Math.max(micros + 1, now() * 1000 + 1);
    return `${Math.floor(micros / 1e6)}.${String(micros % 1e6).padStart(6, '0')}`;
  };

  const membersOf = (channel) => fake.members.get(channel) ?? fake.members.set(channel, new Set()).get(channel);

  const content = (params) => ({ text: shownText(params), buttons: buttonsOf(params.blocks), params });
  function show(method, params, extra = {}) {
    const error = /^[CDG]/.test(params.channel) ? contentRefusal(method, params) : 'channel_not_found';
    if (error) return { error };
    const message = { ts: nextTs(), channel: params.channel, thread: params.thread_ts, ...content(params), ...extra };
    fake.messages.push(message);
    return { channel: message.channel, ts: message.ts, message_ts: message.ts };
  }
  const withMessage = (change) => (params) => {
    const message = fake.messages.find((m) => m.ts === params.ts && m.channel === params.channel && !m.ephemeralFor);
    return message ? change(message, params) : { error: 'message_not_found' };
  };
  /** Of a channel, or with `ts` of one thread in it. */
  function postsIn({ channel, ts: root, include_all_metadata }) {
    const wanted = (m) => m.channel === channel && (!root || (m.thread_ts ?? m.thread ?? m.ts) === root);
    const ours = fake.messages
      .filter((message) => !message.ephemeralFor && wanted(message))
      .map(({ ts, channel, thread, params }) => ({
        ...{ ts, channel, thread_ts: thread, user: BOT, bot_id: 'B0BOT', text: params.text, blocks: params.blocks },
        metadata: include_all_metadata === 'true' ? params.metadata : undefined,
      }));
    const posts = [...written.filter(wanted), ...ours].sort((a, b) => Number(a.ts) - Number(b.ts));
    const latest = new Map(posts.map((post) => [post.thread_ts, post.ts]));
    return posts.map(({ channel: _, thread: __, ...post }) => {
      const latest_reply = latest.get(post.ts);
      return latest_reply ? { ...post, thread_ts: post.ts, latest_reply } : post;
    });
  }
  function page(posts, { oldest = 0, cursor = 0, limit = 100 }) {
    const wanted = posts.filter((post) => Number(post.ts) > Number(oldest));
    const end = Number(cursor) + Math.min(Number(limit), fake.pageSize);
    const has_more = end < wanted.length;
    const response_metadata = { next_cursor: has_more ? String(end) : '' };
    return { messages: wanted.slice(Number(cursor), end), has_more, response_metadata };
  }
  const methods = {
    'auth.test': () => ({ user_id: BOT, user: 'steward', bot_id: 'B0BOT', team_id: TEAM, url: 'https://t.example/' }),
    'apps.connections.open': () => ({ url: `ws://127.0.0.1:${http.port}/link` }),
    'users.info': ({ user: id }) => ({
      user: { id, team_id: TEAM, name: id, tz: 'UTC', is_restricted: fake.guests.has(id), ...fake.users.get(id) },
    }),
    'conversations.info': ({ channel: id }) => ({
      channel: {
        ...{ id, name: id.toLowerCase(), is_member: true, is_ext_shared: fake.connectChannels.has(id) },
        ...fake.channels.get(id),
      },
    }),
    'conversations.members': ({ channel, cursor = 0 }) => {
      const all = [BOT, ...membersOf(channel)];
      const end = Number(cursor) + fake.pageSize;
      return {
        members: all.slice(Number(cursor), end),
        response_metadata: { next_cursor: end < all.length ? String(end) : '' },
      };
    },
    'conversations.open': ({ users }) => ({ channel: { id: dmOf(users) } }),
    'conversations.list': () => {
      const dms = new Set([...written, ...fake.messages].map((m) => m.channel).filter((id) => id.startsWith('D')));
      return { channels: [...dms].map((id) => ({ id, is_im: true, user: `U${id.slice(1)}` })) };
    },
    'conversations.history': (params) => {
      const topLevel = postsIn(params).filter((post) => (post.thread_ts ?? post.ts) === post.ts);
      return page(topLevel.reverse(), params);
    },
    'conversations.replies': (params) => {
      const thread = postsIn(params).filter((post) => (post.thread_ts ?? post.ts) === params.ts);
      return thread.length ? page(thread, params) : { error: 'thread_not_found' };
    },
    'chat.postMessage': (params) => show('chat.postMessage', params),
    'chat.postEphemeral': (params) => show('chat.postEphemeral', params, { ephemeralFor: params.user }),
    'chat.update': withMessage((message, params) => {
      const error = contentRefusal('chat.update', params);
      if (!error) Object.assign(message, content({ ...message.params, ...params }));
      return { error, ts: message.ts };
    }),
    'chat.delete': withMessage((message) => void fake.messages.splice(fake.messages.indexOf(message), 1)),
    'files.getUploadURLExternal': ({ filename, length }) => {
      const file_id = `F${uploads.size}`;
      uploads.set(file_id, { name: filename });
      return Number(length) ? { file_id, upload_url: `${http.url}/upload/${file_id}` } : { error: 'invalid_arguments' };
    },
    'files.completeUploadExternal': (params) => {
      // With a comment, Slack ignores the blocks.
      const caption = params.initial_comment ? { text: params.initial_comment, blocks: undefined } : {};
      const message = { ...params, ...caption, channel: params.channel_id };
      const file = uploads.get(params.files[0].id);
      return { ...show('files.completeUploadExternal', message, { file }), files: params.files };
    },
    'files.info': ({ file: id }) => {
      if (!uploads.has(id)) return hosted.has(id) ? { file: hosted.get(id).file } : { error: 'file_not_found' };
      if (uploads.get(id).deleted) return { error: 'file_deleted' };
      const sharing = fake.messages.filter(({ file }) => file === uploads.get(id));
      return {
        file: { id, shares: { private: Object.fromEntries(sharing.map(({ channel, ts }) => [channel, [{ ts }]])) } },
      };
    },
    'files.delete': ({ file }) => {
      const upload = uploads.get(file);
      if (!upload || upload.deleted) return { error: upload ? 'file_deleted' : 'file_not_found' };
      upload.deleted = true;
    },
    'views.open': ({ trigger_id, view }) => {
      const answer = triggers.get(trigger_id);
      const error = triggers.delete(trigger_id) ? viewRefusal(view) : 'invalid_trigger_id';
      if (error) return { error };
      fake.modals.push(view);
      answer?.(view);
    },
  };
  function answer(request, kind, name, params) {
    if (kind === 'respond') {
      const { user, channel, uses } = responders.get(name);
      if (uses.push(params) > 5) return { error: 'used_url' };
      return show(
        'respond',
        { ...params, channel },
        params.response_type === 'in_channel' ? {} : { ephemeralFor: user },
      );
    }
    const token = name === 'apps.connections.open' ? fake.appToken : fake.botToken;
    if (request.headers.authorization !== `Bearer ${token}`) return { error: 'invalid_auth' };
    return methods[name] ? methods[name](params) : { error: 'unknown_method' };
  }

  const http = await listen(async (request, response, body) => {
    const [, kind, name] = request.url.split('/');
    if (kind === 'files-pri') {
      const call = { method: 'download', params: { file: name } };
      fake.calls.push(call);
      if (fake.stall?.(call)) return;
      const allowed = request.headers.authorization === `Bearer ${fake.botToken}` && fake.scopes.includes('files:read');
      response.writeHead(200, { 'content-type': allowed ? 'application/octet-stream' : 'text/html; charset=utf-8' });
      return response.end(allowed ? hosted.get(name).bytes : '<!DOCTYPE html><title>Sign in</title>');
    }
    if (kind === 'upload') {
      const form = await new Response(body, {
        headers: { 'content-type': request.headers['content-type'] },
      }).formData();
      const bytes = Buffer.from(await (form.get('body') as Blob).arrayBuffer());
      Object.assign(uploads.get(name), { bytes, text: bytes.toString() });
      return response.end('OK');
    }
    const call = { method: kind === 'respond' ? 'respond' : name, params: parseParams(request, body) };
    if (fake.drop?.(call)) return;
    fake.calls.push(call);
    const fault = fake.fail?.(call);
    if (typeof fault === 'string') return replyJson(response, 200, { ok: false, error: fault });
    if (fault) {
      const headers = fault.retryAfter === undefined ? {} : { 'retry-after': String(fault.retryAfter) };
      return replyJson(response, fault.status ?? fault, { ok: false }, headers);
    }
    const result = answer(request, kind, name, call.params);
    if (result?.error) fake.refused.push({ ...call, error: result.error });
    if (fake.stall?.(call)) return;
    replyJson(response, 200, { ok: !result?.error, ...result }, { 'x-oauth-scopes': fake.scopes.join(',') });
  });

  new WebSocketServer({ server: http.server, autoPong: false }).on('connection', (socket) => {
    fake.sockets.add(socket);
    socket.on('close', () => fake.sockets.delete(socket)).on('error', () => {});
    socket.on('ping', (data) => silent.has(socket) || socket.pong(data));
    socket.on('message', (data) => fake.unacknowledged.delete(JSON.parse(data).envelope_id));
    socket.send(JSON.stringify({ type: 'hello' }));
    for (const envelope of fake.unacknowledged.values()) {
      if (envelope.type === 'events_api') socket.send(JSON.stringify({ ...envelope, retry_attempt: 1 }));
    }
  });

  function deliver(type, payload) {
    if (fake.offline) return;
    const envelope = { type, envelope_id: randomUUID(), payload };
    fake.unacknowledged.set(envelope.envelope_id, envelope);
    [...fake.sockets].findLast((socket) => !silent.has(socket))?.send(JSON.stringify(envelope));
  }
  function event(fields) {
    const is_ext_shared_channel = fake.connectChannels.has(fields.channel);
    deliver('events_api', { type: 'event_callback', event_id: randomUUID(), is_ext_shared_channel, event: fields });
  }
  function change({ channel }, fields) {
    const sent = { type: 'message', hidden: true, channel, ts: nextTs(), ...fields };
    event(sent);
    return sent;
  }
  function redeliver({ thread: _, ...message }: any) {
    const direct = message.channel.startsWith('D');
    if (!direct && message.text?.includes(`<@${BOT}>`)) event({ ...message, type: 'app_mention' });
    event({ ...message, type: 'message', channel_type: direct ? 'im' : 'channel' });
  }
  /** A message with exactly these wire fields. */
  function write(fields) {
    const message = { ts: nextTs(), client_msg_id: randomUUID(), team: TEAM, thread: fields.thread_ts, ...fields };
    written.push(message);
    if (message.user) membersOf(message.channel).add(message.user);
    redeliver(message);
    return message;
  }
  /** Encodes as Slack does, but lets `<@U…>` through as a mention. */
  const say = (user, channel, text, thread?) =>
    write({ user, channel, text: encode(text).replace(/&lt;(@\w+)&gt;/g, '<$1>'), thread_ts: thread });
  function interaction(user, channel, onModal?) {
    const trigger_id = randomUUID();
    triggers.set(trigger_id, onModal);
    responders.set(trigger_id, { user, channel, uses: [] });
    return { trigger_id, response_url: `${http.url}/respond/${trigger_id}` };
  }

  return Object.assign(fake, {
    apiUrl: `${http.url}/api/`,
    deliver,
    event,
    write,
    redeliver,
    /** Hosts a file, and returns what a message's `files` says of it. */
    file(name, content, fields = {}) {
      const [id, bytes] = [`F0IN${hosted.size}`, Buffer.from(content)];
      const file = { id, name, size: bytes.length, url_private: `${http.url}/files-pri/${id}/file`, ...fields };
      hosted.set(id, { file, bytes });
      return file;
    },
    say,
    join(user, channel) {
      membersOf(channel).add(user);
      event({ type: 'member_joined_channel', user, channel });
    },
    leave(user, channel) {
      membersOf(channel).delete(user);
      event({ type: 'member_left_channel', user, channel });
    },
    mention: (user, channel, text, thread?) => say(user, channel, `<@${BOT}> ${text}`, thread),
    /** Both return the event that was sent. */
    edit(message, text) {
      const previous_message = { user: BOT, ...message };
      Object.assign(message, { text });
      const now = { ...previous_message, text, edited: { user: previous_message.user } };
      return change(message, { subtype: 'message_changed', message: now, previous_message });
    },
    remove(message) {
      written.splice(written.indexOf(message), 1);
      return change(message, { subtype: 'message_deleted', deleted_ts: message.ts, previous_message: message });
    },
    dm: (user, text, thread?) => say(user, dmOf(user), text, thread),
    /** A person's id as the channel means their DM. */
    command(user_id, channel, command, text = '') {
      const channel_id = channel.startsWith('U') ? dmOf(channel) : channel;
      deliver('slash_commands', {
        user_id,
        channel_id,
        command,
        text: encode(text),
        ...interaction(user_id, channel_id),
      });
    },
    /** Presses the button with that label, or one that contains it. `input` is typed into the modal that it opens. */
    press(id, message, label, input?) {
      const found =
        message.buttons.find((b) => b.label === label) ?? message.buttons.find((b) => b.label.includes(label));
      if (!found) throw new Error(`No "${label}" button on: ${message.text}`);
      const submit = (view) => {
        const { block_id, element } = view.blocks.find((block) => block.type === 'input');
        const state = { values: { [block_id]: { [element.action_id]: { value: input } } } };
        deliver('interactive', { type: 'view_submission', user: { id }, view: { ...view, id: randomUUID(), state } });
      };
      deliver('interactive', {
        type: 'block_actions',
        user: { id },
        channel: { id: message.channel },
        container: { channel_id: message.channel, message_ts: message.ts, thread_ts: message.thread },
        message: message.ephemeralFor ? undefined : { ts: message.ts, thread_ts: message.thread },
        actions: [{ ...found, action_ts: nextTs() }],
        ...interaction(id, message.channel, input === undefined ? undefined : submit),
      });
    },
    /** Slack sends these only to an app with the scope. */
    react(user, { channel, ts, user: item_user = BOT }, reaction, added = true) {
      const type = added ? 'reaction_added' : 'reaction_removed';
      const fields = { type, user, reaction, item_user, item: { type: 'message', channel, ts }, event_ts: nextTs() };
      if (fake.scopes.includes('reactions:read')) event(fields);
      return fields;
    },
    /** Cuts every socket, or with a reason asks the bot to replace it. */
    disconnect(reason?) {
      for (const socket of fake.sockets) {
        if (reason) socket.send(JSON.stringify({ type: 'disconnect', reason }));
        else socket.terminate();
      }
    },
    /** Open sockets stay open, and carry no more frames or pongs. */
    silence() {
      for (const socket of fake.sockets) silent.add(socket);
    },
    close() {
      for (const socket of fake.sockets) socket.terminate();
      return http.close();
    },
  });
}
