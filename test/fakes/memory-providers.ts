// Mem0, Honcho and Letta as their SDKs call them. A wrong key, route or body is refused and noted.
import { z } from 'zod';
import { listen, replyJson } from '../support/http.ts';

const text = z.string().min(1);
const id = z.string().regex(/^[\w-]+$/);
const body = z.strictObject;
const ofUser = body({ user_id: id });
const created_at = '2026-01-01T00:00:00Z';
const words = (written) => written.toLowerCase().match(/[a-z]{4,}/g) ?? [];
const missing = { status: 404 };

function mem0({ fake, keep, find, drop, inSpace }) {
  const shown = ({ space, text, metadata }, id) => ({ id: String(id), memory: text, user_id: space, metadata });
  const message = body({ role: z.literal('user'), content: text });
  return {
    'GET /v1/ping/': [z.undefined(), () => ({ status: 'ok', user_email: 'owner@example.com' })],
    'POST /v3/memories/add/': [
      body({ messages: z.array(message).min(1), user_id: id, metadata: z.object({}).loose() }),
      ({ messages, user_id, metadata }) => {
        for (const { content } of messages) keep({ space: user_id, text: fake.reword(content), metadata });
        return { status: 'PENDING', event_id: 'event' };
      },
    ],
    'POST /v3/memories/search/': [
      body({ query: text, output_format: text, top_k: z.int().positive(), filters: ofUser }),
      ({ query, filters }) => ({ results: find(filters.user_id, query).map(shown) }),
    ],
    'POST /v3/memories/': [
      body({ filters: ofUser }),
      ({ filters }) => ({ results: inSpace(filters.user_id).map(shown) }),
    ],
    'DELETE /v1/memories/': [
      z.undefined(),
      (_, __, query) => {
        const user = id.parse(query.get('user_id'));
        if (!fake.deletesLate) drop(({ space }) => space === user);
        return { message: 'Delete in progress.' };
      },
    ],
    'DELETE /v2/entities/user/*/': [
      z.undefined(),
      (_, [user]) => (fake.spaces.delete(user) ? { status: 204 } : missing),
    ],
  };
}

function honcho({ fake, keep, find, drop }) {
  const sessions = new Map<string, Set<string>>();
  const page = (items) => ({ items, total: items.length, page: 1, size: 100, pages: 1 });
  const named = body({ id });
  const message = ({ space, text, session }) => ({ content: text, workspace_id: space, session_id: session });
  const within = (handle) => (input, path) => (sessions.has(path[0]) ? handle(input, path) : missing);
  return {
    'POST /v3/workspaces': [
      named,
      ({ id }) => {
        sessions.set(id, sessions.get(id) ?? new Set());
        fake.spaces.add(id);
        return { id, created_at };
      },
    ],
    'POST /v3/workspaces/list': [body({}), () => page([])],
    'POST /v3/workspaces/*/peers': [named, within(({ id }) => ({ id, created_at }))],
    'POST /v3/workspaces/*/sessions': [named, within(({ id }, [space]) => sessions.get(space).add(id) && { id })],
    'POST /v3/workspaces/*/sessions/list': [
      body({}),
      within((_, [space]) => page([...sessions.get(space)].map((id) => ({ id })))),
    ],
    'POST /v3/workspaces/*/sessions/*/messages': [
      body({
        messages: z
          .array(body({ peer_id: id, content: text, created_at: text.optional() }))
          .min(1)
          .max(100),
      }),
      within(({ messages }, [space, session]) =>
        messages.map(({ content, peer_id }) => {
          // A conclusion outlives the session that it was drawn from.
          if (fake.reword(content) !== content) keep({ space, text: fake.reword(content), session, peer: peer_id });
          return message(keep({ space, text: content, session }));
        }),
      ),
    ],
    'POST /v3/workspaces/*/search': [
      body({ query: text, limit: z.int().min(1).max(100) }),
      within(({ query }, [space]) =>
        find(space, query)
          .filter(({ peer }) => !peer)
          .map(message),
      ),
    ],
    'POST /v3/workspaces/*/conclusions/query': [
      body({ query: text, top_k: z.int().min(1).max(100), filters: body({ observer_id: id, observed_id: id }) }),
      within(({ query }, [space]) =>
        find(space, query)
          .filter(({ peer }) => peer)
          .map(({ text, peer, session }) => ({ content: text, observed_id: peer, session_id: session })),
      ),
    ],
    'DELETE /v3/workspaces/*/sessions/*': [
      z.undefined(),
      within((_, [space, session]) => (sessions.get(space).delete(session) ? { status: 202 } : missing)),
    ],
    'DELETE /v3/workspaces/*': [
      z.undefined(),
      within((_, [name]) => {
        if (sessions.get(name).size) return { status: 409 };
        sessions.delete(name);
        fake.spaces.delete(name);
        drop(({ space }) => space === name);
        return { status: 202 };
      }),
    ],
  };
}

function letta({ fake, keep, find, drop }) {
  const archive = (name) => ({ id: `archive-${name}`, name, created_at });
  const nameOf = (archiveId) => archiveId.slice('archive-'.length);
  return {
    'GET /v1/archives/': [
      z.undefined(),
      (_, __, query) =>
        [...fake.spaces].filter((name) => fake.ignoresFilters || name === query.get('name')).map(archive),
    ],
    'POST /v1/archives/': [body({ name: id }), ({ name }) => fake.spaces.add(name) && archive(name)],
    'POST /v1/archives/*/passages/batch': [
      body({ passages: z.array(body({ text, metadata: z.object({}).loose() })).min(1) }),
      ({ passages }, [archiveId]) =>
        fake.spaces.has(nameOf(archiveId))
          ? passages.map(({ text, metadata }) => keep({ space: nameOf(archiveId), text: fake.reword(text), metadata }))
          : missing,
    ],
    'POST /v1/passages/search': [
      body({ archive_id: id, query: text, limit: z.int().min(1).max(100) }),
      ({ archive_id, query }) =>
        find(nameOf(archive_id), query).map(({ space, text, metadata }) => ({
          passage: { text, metadata, archive_id: archive(space).id },
          score: 1,
        })),
    ],
    'DELETE /v1/archives/*': [
      z.undefined(),
      (_, [archiveId]) => {
        drop(({ space }) => space === nameOf(archiveId));
        return fake.spaces.delete(nameOf(archiveId)) ? { status: 204 } : missing;
      },
    ],
  };
}

export async function startMemoryProvider(kind, keys) {
  const fake = {
    /** What it holds, with the key that wrote each. */
    memories: [],
    spaces: new Set<string>(),
    requests: [],
    refused: [],
    state: 'up' as 'up' | 'down' | 'silent',
    ignoresFilters: false,
    deletesLate: false,
    reword: (written) => written,
    holding: (part) => fake.memories.filter(({ text }) => text.includes(part)),
  };
  let key: string;
  const inSpace = (name) => fake.memories.filter(({ space }) => fake.ignoresFilters || space === name);
  const routes: any = { mem0, honcho, letta }[kind]({
    fake,
    inSpace,
    keep(memory) {
      fake.spaces.add(memory.space);
      fake.memories.push({ ...memory, key });
      return memory;
    },
    find: (name, query) => inSpace(name).filter(({ text }) => words(query).some((word) => words(text).includes(word))),
    drop(gone) {
      fake.memories = fake.memories.filter((memory) => !gone(memory));
    },
  });
  const { url, close } = await listen((request, response, bytes) => {
    const { pathname, searchParams } = new URL(request.url, 'http://fake');
    const line = `${request.method} ${pathname}`;
    const refuse = (status, why) => {
      fake.refused.push(`${line}: ${why}`);
      replyJson(response, status, { detail: why });
    };
    fake.requests.push(`${line} ${bytes}`);
    if (fake.state === 'silent') return;
    if (fake.state === 'down') return replyJson(response, 503, { detail: `cannot take ${bytes}` });
    key = keys.find((one) => request.headers.authorization === `${kind === 'mem0' ? 'Token' : 'Bearer'} ${one}`);
    if (!key) return refuse(401, 'wrong key');
    for (const [route, [schema, handle]] of Object.entries<any>(routes)) {
      const path = new RegExp(`^${route.replaceAll('*', '([^/]+)')}$`).exec(line);
      if (!path) continue;
      const input = schema.safeParse(bytes.length ? JSON.parse(bytes) : undefined);
      if (!input.success) return refuse(422, input.error.message);
      const answer = handle(input.data, path.slice(1), searchParams);
      if (answer.status === 204) return response.writeHead(204).end();
      return replyJson(response, typeof answer.status === 'number' ? answer.status : 200, answer);
    }
    refuse(404, 'no such route');
  });
  return Object.assign(fake, { url, close });
}
