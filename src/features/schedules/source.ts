// A source is what a schedule's runs work from: a prompt alone, a webhook's event, a page that changed, and so on.

import type { Client } from '../../core/clients/client.ts';
import type { ClientContext } from '../../core/tools/tool.ts';
import { UserError } from '../../core/util/errors.ts';
import type { Firing } from './firings.ts';
import type { ScheduleInput } from './input.ts';
import type { Plan, Source } from './tables.ts';

export interface ScheduleSource<Stored extends Source = Source> {
  kind: Stored['kind'];
  /** Such a schedule is started only by events, has no timing and cannot change its source. */
  eventDriven?: boolean;
  /** Code does the work, so there is no run and no tool call to approve. */
  withoutRun?: boolean;
  /** The cursor advances when a result is drafted. By default it advances only on delivery. */
  draftMovesCursor?: boolean;
  /** The source that a tool call or an edit asks for, if it is this kind. The first to answer is used. */
  fromInput?(client: Client, input: ScheduleInput, current: Plan): Stored | undefined;
  /** Throws a `UserError` if the plan is not allowed. Called when it is made or changed, and before each firing. */
  check?(client: Client, source: Stored, plan: Plan): void;
  /** Lines for the schedule's approval card. */
  describe(client: Client, source: Stored, plan: Plan): string[];
  /**
   * Gathers what the firing needs, and returns what to commit: `startRun`, or `endFiring` if no run is needed.
   * A `UserError` fails the firing with that reason.
   */
  start(context: ClientContext, source: Stored, firing: Firing, shutdown: AbortSignal): Promise<() => void>;
  /** What `steward schedules secret` prints. */
  secret?(client: Client, source: Stored, schedule: string): string;
  /** Runs in the transaction that deletes the schedule. */
  cleanUp?(client: Client, schedule: string): void;
}

declare module '../../core/feature.ts' {
  interface Feature {
    scheduleSources?: ScheduleSource[];
  }
}

export function sourceOf({ features }: Client, { source }: Plan): ScheduleSource {
  const found = features.collect('scheduleSources').find(({ kind }) => kind === source.kind);
  if (!found) throw new UserError(`No feature provides schedules of the kind "${source.kind}".`);
  return found;
}

export const secretCommand = (client: Client, id: string): string =>
  `steward schedules secret ${id} --client ${client.id}`;
