// Chat completions on loopback. It refuses what the stricter compatible servers are documented or believed to refuse.
import { listen, replyJson } from '../support/http.ts';

export interface Step {
  /** Chunks arrive one by one, and a promise pauses the stream until it settles. */
  text?: string | (string | Promise<unknown>)[];
  reasoning?: string;
  calls?: [name: string, input: unknown][];
  /** Sent as they are, after the text. */
  deltas?: object[];
  /** Null: the stream ends without one. */
  finish?: string | null;
  /** Null: the server counts nothing. */
  usage?: object | null;
  /** After the text: an error in the stream, or a dropped connection. */
  cut?: object | 'drop';
  status?: number;
  body?: unknown;
  headers?: Record<string, string>;
}

const FIELDS = {
  system: ['role', 'content'],
  user: ['role', 'content'],
  assistant: ['role', 'content', 'tool_calls', 'reasoning_content', 'reasoning_details'],
  tool: ['role', 'content', 'tool_call_id'],
};

function faultInMessage(message, previous, model: string) {
  const { role, content, tool_calls: calls } = message;
  const unknown = Object.keys(message).find((key) => !FIELDS[role]?.includes(key));
  if (unknown) return `unknown field ${unknown}`;
  if (role === 'user' && previous?.role === 'user') return 'roles must alternate';
  if (role === 'system' && previous) return 'the system message must come first';
  if (typeof content === 'string' ? !content.isWellFormed() : role !== 'user') return 'content must be valid text';
  if (!content.length && !calls?.length) return 'content must not be empty';
  if (calls?.some((call) => !call.function.arguments.startsWith('{'))) return 'arguments must be a JSON object';
  if (calls && model.startsWith('deepseek') && !('reasoning_content' in message)) return 'reasoning_content is missing';
}

function faultIn({ model, messages, tools, stream, max_tokens }) {
  if (!model || !stream || !Number.isInteger(max_tokens)) return 'model, stream and max_tokens are required';
  if (tools && (!tools.length || tools.some((tool) => !tool.function.parameters.properties))) return 'bad tools';
  const [open, seen] = [new Set(), new Set()];
  for (const [index, message] of messages.entries()) {
    const fault = faultInMessage(message, messages[index - 1], model);
    if (fault) return `messages.${index}: ${fault}`;
    if (message.role === 'tool' ? !open.delete(message.tool_call_id) : open.size) return 'each call needs its result';
    for (const { id } of message.tool_calls ?? []) {
      if (!id || seen.has(id)) return 'call ids must be unique';
      seen.add(id);
      open.add(id);
    }
  }
  if (open.size || messages.at(-1).role === 'assistant') return 'the last message must be from the user or a tool';
}

async function play(response, step: Step) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const send = (data) => new Promise((sent) => response.write(`data: ${JSON.stringify(data)}\n\n`, sent));
  const delta = (delta, finish_reason = null) => send({ choices: [{ index: 0, delta, finish_reason }], usage: null });
  response.write(': keep-alive\n\n');
  await delta({ role: 'assistant', content: null });
  for (const reasoning_content of step.reasoning?.split(/(?= )/) ?? []) await delta({ reasoning_content });
  for (const content of [step.text ?? []].flat()) await (typeof content === 'string' ? delta({ content }) : content);
  for (const [index, [name, input]] of (step.calls ?? []).entries()) {
    const json = typeof input === 'string' ? input : JSON.stringify(input);
    // As some servers do, it numbers each answer's calls from the start.
    await delta({ tool_calls: [{ index, id: `call_${index}`, type: 'function', function: { name, arguments: '' } }] });
    for (const piece of [json.slice(0, 3), json.slice(3)])
      await delta({ tool_calls: [{ index, function: { arguments: piece } }] });
  }
  for (const one of step.deltas ?? []) await delta(one);
  if (step.cut === 'drop') return response.destroy();
  if (step.cut) await send({ error: step.cut });
  if (step.cut || step.finish === null) return response.end();
  await delta({}, step.finish ?? (step.calls ? 'tool_calls' : 'stop'));
  if (step.usage !== null)
    await send({ choices: [], usage: step.usage ?? { prompt_tokens: 1000, completion_tokens: 100 } });
  response.end('data: [DONE]\n\n');
}

export async function startOpenAi(t) {
  const steps = [];
  const server = await listen((request, response, bytes) => {
    const { method, url, headers } = request;
    const body = bytes.length ? JSON.parse(bytes) : undefined;
    const refuse = (status, message) => replyJson(response, status, { error: { message } });
    fake.requests.push({ route: `${method} ${url}`, headers, body });
    if (fake.keys.length && !fake.keys.some((key) => headers.authorization === `Bearer ${key}`))
      return refuse(401, `Incorrect API key provided: ${headers.authorization}`);
    if (url === '/v1/models') return replyJson(response, 200, { data: fake.models.map((id) => ({ id })) });
    if (url === '/v1/key') return replyJson(response, 200, { data: {} });
    if (url !== '/v1/chat/completions') return refuse(404, 'Not found');
    const fault = faultIn(body);
    if (fault) {
      fake.refused.push(fault);
      return refuse(400, fault);
    }
    const step: Step = fake.respond(body) ?? { text: 'OK' };
    if (step.status) replyJson(response, step.status, step.body ?? { error: { message: 'No.' } }, step.headers);
    else void play(response, step);
  });
  const fake = {
    url: `${server.url}/v1`,
    /** With none, it asks for no key. */
    keys: [] as string[],
    models: [] as string[],
    requests: [] as any[],
    refused: [] as string[],
    respond: (_body): Step | undefined => steps.shift(),
    script: (...more: Step[]) => void steps.push(...more),
  };
  t.after(async () => {
    await server.close();
    if (fake.refused.length) throw new Error(`The server refused a request: ${fake.refused}`);
  });
  return fake;
}
