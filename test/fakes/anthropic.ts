// The Messages API on loopback. It refuses what the service is documented or believed to refuse.
import { createHash } from 'node:crypto';
import { listen, replyJson } from '../support/http.ts';

export interface Step {
  /** Chunks arrive one by one, and a promise pauses the stream until it settles. */
  text?: string | (string | Promise<unknown>)[];
  calls?: [name: string, input: unknown][];
  /** The service's own stop reason, such as `max_tokens`. */
  stop?: string;
  /** Why it refused. */
  explanation?: string;
  status?: number;
  errorType?: string;
  message?: string;
  headers?: Record<string, string>;
  /** After the text: an error event, a clean end with no more events, or a dropped connection. */
  cut?: true | 'end' | 'drop';
  outputTokens?: number;
}

const ERROR_TYPES = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};
const LOOKBACK_BLOCKS = 20;
const RETIRED = /^claude-(sonnet-4-5|opus-4-1|mythos-preview)/;
const NEEDS_WORKSPACE =
  'anthropic-workspace-id is required when authenticating with an identity-linked API key; send the id of the workspace this request acts in.';

const asBlocks = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []));

/** The prompt block by block in the service's order, each with the digest and the size of all up to it. */
function prefixesOf(body) {
  const entries = [
    ...(body.tools ?? []).map((block) => ({ role: 'tool', block })),
    ...asBlocks(body.system).map((block) => ({ role: 'system', block })),
    ...body.messages.flatMap(({ role, content }) => asBlocks(content).map((block) => ({ role, block }))),
  ];
  let [digest, tokens] = ['', 0];
  return entries.map(({ role, block }) => {
    const { cache_control, ...compared } = block;
    const json = JSON.stringify([role, compared]);
    const before = digest;
    // The oldest thinking may be dropped, so a signature does not cover earlier thinking.
    if (block.type !== 'thinking') digest = createHash('sha256').update(digest).update(json).digest('hex');
    // An image costs about 1,500 tokens, however many bytes it has.
    tokens += Math.ceil(Buffer.byteLength(json.replace(/"data":"[^"]*"/g, ' '.repeat(6000))) / 4);
    return { block, before, digest, tokens, breakpoint: Boolean(cache_control) };
  });
}

/** The image blocks of a request, those in tool results too. */
export const imagesIn = (body) =>
  body.messages
    .flatMap(({ content }) => asBlocks(content))
    .flatMap((block) => (block.type === 'tool_result' ? asBlocks(block.content) : [block]))
    .filter(({ type }) => type === 'image');

const SIGNATURES = { 'image/png': 'iVBOR', 'image/jpeg': '/9j/', 'image/gif': 'R0lGO', 'image/webp': 'UklGR' };

function faultInImages(images) {
  if (images.length > 100) return 'too many images';
  for (const { source } of images) {
    if (source.type !== 'base64' || !source.data.startsWith(SIGNATURES[source.media_type]))
      return 'image does not match its media type';
    if (source.data.length > 5 * 2 ** 20) return 'image exceeds 5 MB maximum';
  }
}

function faultInMessage(message, previous) {
  const blocks = asBlocks(message.content);
  if (!['user', 'assistant'].includes(message.role)) return 'unknown role';
  if (!blocks.length) return 'content must not be empty';
  if (blocks.some(({ type, text }) => type === 'text' && !text?.trim())) return 'text blocks must not be blank';
  if (message.role === 'assistant' && blocks.some(({ type }) => type === 'document')) return 'no documents here';
  if (message.role === 'user' && blocks.some(({ citations }) => citations?.length)) return 'no cited text here';
  if (blocks.some((block) => block.is_error && !block.content)) return 'a failed tool_result needs content';
  const open = asBlocks(previous?.content).flatMap((block) => (block.type === 'tool_use' ? [block.id] : []));
  const closed = blocks.flatMap((block) => (block.type === 'tool_result' ? [block.tool_use_id] : []));
  if (String(open.toSorted()) !== String(closed.toSorted())) {
    return `tool_use ids [${open}] need exactly their tool_result blocks in the next message, which has [${closed}]`;
  }
  if (blocks.slice(0, closed.length).some(({ type }) => type !== 'tool_result')) return 'results must come first';
}

function faultIn(body, paused: Set<string>) {
  const sampling = ['temperature', 'top_p', 'top_k'].find((name) => name in body);
  if (sampling) return `${sampling} is not supported`;
  if (!body.model || !Number.isInteger(body.max_tokens)) return 'model and max_tokens are required';
  if (['any', 'tool'].includes(body.tool_choice?.type)) return 'a forced tool_choice is not supported';
  if (body.thinking && body.thinking.type !== 'adaptive') return 'thinking cannot be turned off or given a budget';
  if (!body.stream) return 'this fake only streams';
  if (body.messages?.[0]?.role !== 'user') return 'the first message must be from the user';
  if (asBlocks(body.system).some(({ text }) => !text.trim())) return 'system: text blocks must not be blank';
  const names = new Set();
  for (const { name, input_schema: schema } of body.tools ?? []) {
    if (!/^[\w-]{1,64}$/.test(name) || names.has(name)) return `tools: ${name} is not a valid, unique name`;
    if (schema?.type !== 'object' || schema.oneOf || schema.anyOf || schema.allOf)
      return `tools: bad schema in ${name}`;
    names.add(name);
  }
  for (const [index, message] of body.messages.entries()) {
    const fault = faultInMessage(message, body.messages[index - 1]);
    if (fault) return `messages.${index}: ${fault}`;
  }
  const imageFault = faultInImages(imagesIn(body));
  if (imageFault) return imageFault;
  const last = body.messages.at(-1);
  if (last.role !== 'user' && !paused.has(last.content[0].signature)) return 'the last message must be from the user';
  const prefixes = prefixesOf(body);
  if (prefixes.filter(({ breakpoint }) => breakpoint).length > 4) return 'at most 4 blocks may have cache_control';
  for (const { block, before, breakpoint } of prefixes) {
    const strings = [block.text, block.content].filter((value) => typeof value === 'string');
    if (strings.some((text) => !text.isWellFormed())) return 'the request body is not valid JSON: lone surrogate';
    if (block.type !== 'thinking') continue;
    if (breakpoint) return 'a thinking block cannot have cache_control';
    if (block.signature !== before) return 'a thinking block is bound to a different conversation';
  }
}

function inputUsage(model: string, prefixes, cache: Set<string>) {
  let [read, cached] = [0, 0];
  const breakpoints = prefixes.filter(({ breakpoint }) => breakpoint);
  for (const point of breakpoints) {
    const reach = prefixes.slice(0, prefixes.indexOf(point) + 1).slice(-LOOKBACK_BLOCKS);
    const hit = reach.findLast(({ block, digest }) => block.type !== 'thinking' && cache.has(model + digest));
    read = Math.max(read, hit?.tokens ?? 0);
    cached = point.tokens;
  }
  for (const { digest } of breakpoints) cache.add(model + digest);
  return {
    input_tokens: prefixes.at(-1).tokens - cached,
    cache_read_input_tokens: read,
    cache_creation_input_tokens: cached - read,
  };
}

async function play(response, step: Step, message, signature: string) {
  response.writeHead(200, { 'content-type': 'text/event-stream', ...step.headers });
  const send = (type, rest = {}) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...rest })}\n\n`);
  let index = 0;
  const block = async (content_block, deltas) => {
    send('content_block_start', { index, content_block });
    for (const delta of deltas) {
      if (delta instanceof Promise) await delta.finally(() => send('ping')).catch(() => {});
      else send('content_block_delta', { index, delta });
    }
    send('content_block_stop', { index: index++ });
  };
  send('message_start', { message });
  await block({ type: 'thinking', thinking: '', signature: '' }, [{ type: 'signature_delta', signature }]);
  if (step.text !== undefined) {
    const deltas = [step.text].flat().map((text) => (typeof text === 'string' ? { type: 'text_delta', text } : text));
    await block({ type: 'text', text: '', citations: null }, deltas);
  }
  if (step.cut === 'drop') return response.write('\n', () => response.socket?.end());
  if (step.cut === true) {
    send('error', { error: { type: step.errorType ?? 'overloaded_error', message: step.message ?? 'Overloaded' } });
  }
  if (step.cut) return response.end();
  for (const [name, input] of step.calls ?? []) {
    const json = JSON.stringify(input);
    const halves = [json.slice(0, json.length >> 1), json.slice(json.length >> 1)];
    await block(
      { type: 'tool_use', id: `toolu_${message.id}_${index}`, name, input: {}, caller: { type: 'direct' } },
      halves.map((partial_json) => ({ type: 'input_json_delta', partial_json })),
    );
  }
  const stop_reason = step.stop ?? (step.calls?.length ? 'tool_use' : 'end_turn');
  const stop_details = step.explanation ? { type: 'refusal', category: null, explanation: step.explanation } : null;
  send('message_delta', {
    delta: { stop_reason, stop_sequence: null, stop_details },
    usage: { output_tokens: step.outputTokens ?? 10 },
  });
  send('message_stop');
  response.end();
}

/** `lenient` is for other programs: any key and any request pass, also one that does not stream. */
export async function startAnthropic({ lenient = false } = {}) {
  const cache = new Set<string>();
  const paused = new Set<string>();
  const fake = {
    apiKey: 'test-model-key',
    requests: [] as { body: any; raw: string; workspace?: string }[],
    refused: [] as string[],
    respond: (_body: any): Step | Promise<Step> => ({ text: 'OK' }),
    /** What a look-up says of a model. Any other whose name starts with `claude-` is active. */
    models: {} as Record<string, object>,
    /** With any, the key belongs to no workspace, and each request must name one of these. */
    workspaces: [] as { id: string; name: string; isDefault?: boolean }[],
  };
  const { url, close } = await listen(async (request, response, bytes) => {
    const fail = ({ status, errorType = ERROR_TYPES[status] ?? 'api_error', message = errorType, headers }: Step) =>
      replyJson(response, status, { type: 'error', error: { type: errorType, message } }, headers);
    const refuse = (status: number, message: string) => {
      fake.refused.push(message);
      fail({ status, message });
    };
    const keys = [request.headers['x-api-key'], request.headers.authorization?.replace(/^Bearer /, '')].filter(Boolean);
    if (!lenient && (!keys.length || keys.some((key) => key !== fake.apiKey))) return refuse(401, 'invalid API key');
    const route = `${request.method} ${request.url.split('?')[0]}`;
    if (route === 'GET /v1/organizations/workspaces') {
      const data = fake.workspaces.filter(
        ({ isDefault }) => !isDefault || request.url.includes('include_default=true'),
      );
      return replyJson(response, 200, { data: data.map(({ id, name }) => ({ id, name })), has_more: false });
    }
    const workspace = request.headers['anthropic-workspace-id'];
    if (fake.workspaces.length && !workspace) return fail({ status: 400, message: NEEDS_WORKSPACE });
    if (workspace !== undefined && !fake.workspaces.some(({ id }) => id === workspace))
      return fail({ status: 404, message: `Workspace ${workspace} not found.` });
    const id = /^GET \/v1\/models\/(claude-.+)/.exec(route)?.[1];
    if (id) return replyJson(response, 200, { type: 'model', id, lifecycle: 'active', ...fake.models[id] });
    if (route !== 'POST /v1/messages') return fail({ status: 404 });
    try {
      const raw = bytes.toString();
      const body = JSON.parse(raw);
      const number = fake.requests.push({ body, raw, workspace });
      if (!lenient && RETIRED.test(body.model)) return refuse(404, `model: ${body.model}`);
      const fault = !lenient && faultIn(body, paused);
      if (fault) return refuse(400, fault);
      const step = (await fake.respond(body)) ?? { text: 'OK' };
      if (step.status) return fail(step);
      const prefixes = prefixesOf(body);
      const signature = prefixes.at(-1).digest;
      if (step.stop === 'pause_turn') paused.add(signature);
      const usage = { ...inputUsage(body.model, prefixes, cache), output_tokens: 1 };
      const head = { id: `msg_${number}`, type: 'message', role: 'assistant', model: body.model };
      const whole = { ...head, content: [{ type: 'text', text: step.text }], stop_reason: 'end_turn', usage };
      if (!body.stream) return replyJson(response, 200, whole);
      await play(response, step, { ...head, content: [], stop_reason: null, usage }, signature);
    } catch (error) {
      if (response.headersSent) response.destroy();
      else refuse(400, `the fake or its script failed: ${error}`);
    }
  });
  return Object.assign(fake, { url, close });
}
