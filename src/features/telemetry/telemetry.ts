// Counts and times runs, model calls and tools. It records names, ids and numbers, never message text.

import { CapReached, type MeteredModel } from '../../core/budget/meter.ts';
import type { Client } from '../../core/clients/client.ts';
import type { Environment } from '../../core/config/environment.ts';
import { ModelError } from '../../core/model/model.ts';
import { getRun } from '../../core/store/runs.ts';
import { withToolMiddleware } from '../../core/tools/middleware.ts';
import type { Toolbox } from '../../core/tools/tool.ts';
import { SECOND } from '../../core/util/clock.ts';
import type { Log } from '../../core/util/log.ts';
import { Metric } from './prometheus.ts';
import type { Span, Traces } from './traces.ts';

const failureOf = (error: unknown): string =>
  error instanceof ModelError ? error.failure : error instanceof CapReached ? 'cap' : 'error';

function wantsTraces(env: Environment): boolean {
  const exporter = env.OTEL_TRACES_EXPORTER?.trim().toLowerCase();
  if (env.OTEL_SDK_DISABLED?.trim().toLowerCase() === 'true' || exporter === 'none') return false;
  return Boolean(exporter || env.OTEL_EXPORTER_OTLP_ENDPOINT || env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT);
}

export class Telemetry {
  readonly runs = new Metric();
  readonly runSeconds = new Metric();
  readonly modelCalls = new Metric();
  readonly modelSeconds = new Metric();
  readonly tokens = new Metric();
  readonly toolCalls = new Metric();
  readonly toolSeconds = new Metric();
  /** The active runs, by client and then by id. */
  readonly #working = new Map<string, Map<string, { since: number; span?: Span }>>();
  #traces: Traces | undefined;

  async openTraces(env: Environment, log: Log): Promise<void> {
    if (wantsTraces(env)) this.#traces = await (await import('./traces.ts')).openTraces(env, log);
  }

  get activeRuns(): number {
    return [...this.#working.values()].reduce((sum, runs) => sum + runs.size, 0);
  }

  /** Starts tracking a run at its first model or tool call. Returns its span. */
  #trackRun(client: Client, id: string | undefined): Span | undefined {
    if (id === undefined) return undefined;
    const runs = this.#working.get(client.id) ?? new Map();
    if (runs.has(id)) return runs.get(id).span;
    const run = getRun(client, id);
    if (run?.state !== 'working') return undefined;
    const span = this.#traces?.startRun(client.id, run);
    this.#working.set(client.id, runs.set(id, { since: client.clock.now(), span }));
    return span;
  }

  /** Call it after the client's commits: a run ends or parks in one of them. */
  countEndedRuns(client: Client): void {
    const runs = this.#working.get(client.id);
    for (const [id, { since, span }] of runs ?? []) {
      const { state = 'stopped', origin = 'message' } = getRun(client, id) ?? {};
      if (state === 'working') continue;
      runs?.delete(id);
      this.runs.add({ client: client.id, origin, state });
      this.runSeconds.observe({}, (client.clock.now() - since) / SECOND);
      span?.end({ 'steward.run.state': state }, state === 'failed' ? state : undefined);
    }
  }

  model(client: Client, ask: MeteredModel): MeteredModel {
    return async (request, about) => {
      const [{ model }, { purpose }, began] = [request, about, client.clock.now()];
      const attributes = {
        'gen_ai.operation.name': 'chat',
        'gen_ai.request.model': model,
        'steward.client': client.id,
        'steward.purpose': purpose,
      };
      const run = this.#trackRun(client, about.run);
      const span = this.#traces?.start(`chat ${model}`, attributes, run, true);
      const labels = { client: client.id, model };
      try {
        const answer = await ask(request, about);
        const { input, output, cacheRead: cache_read, cacheWrite: cache_write } = answer.usage;
        this.modelCalls.add({ ...labels, purpose, outcome: 'ok' });
        this.modelSeconds.observe({ model }, (client.clock.now() - began) / SECOND);
        for (const [kind, count] of Object.entries({ input, output, cache_read, cache_write }))
          this.tokens.add({ ...labels, kind }, count);
        span?.end({
          'gen_ai.usage.input_tokens': input + cache_read + cache_write,
          'gen_ai.usage.cache_read.input_tokens': cache_read,
          'gen_ai.usage.output_tokens': output,
        });
        return answer;
      } catch (error) {
        this.modelCalls.add({ ...labels, purpose, outcome: failureOf(error) });
        span?.end({}, failureOf(error));
        throw error;
      }
    };
  }

  toolbox(toolbox: Toolbox): Toolbox {
    return withToolMiddleware(toolbox, async (tool, { client, runId }, run) => {
      const began = client.clock.now();
      const attributes = {
        'gen_ai.operation.name': 'execute_tool',
        'gen_ai.tool.name': tool.name,
        'steward.client': client.id,
      };
      const parent = this.#trackRun(client, runId);
      const span = this.#traces?.start(`execute_tool ${tool.name}`, attributes, parent);
      let outcome = 'failed';
      try {
        const result = await run();
        if (!result.failed) outcome = 'ok';
        return result;
      } finally {
        // An MCP tool's name includes its server's, which may identify a client.
        this.toolCalls.add({ client: client.id, tool: toolbox.builtIn.includes(tool) ? tool.name : 'mcp', outcome });
        this.toolSeconds.observe({}, (client.clock.now() - began) / SECOND);
        span?.end({}, outcome === 'ok' ? undefined : outcome);
      }
    });
  }

  async close(): Promise<void> {
    for (const runs of this.#working.values())
      for (const { span } of runs.values()) span?.end({ 'steward.run.state': 'interrupted' });
    this.#working.clear();
    await this.#traces?.close();
  }
}
