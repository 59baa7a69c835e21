import { and, count as countOf, desc, eq } from 'drizzle-orm';
import type { Client, Library } from '../../../core/clients/client.ts';
import { skillCandidates, skillUses } from '../../../core/store/client-schema.ts';
import { clip } from '../../../core/util/text.ts';
import { outcomeWording } from '../../learning/outcomes/messages.ts';
import { figuresOf } from '../../learning/outcomes/stats.ts';
import { MOST_TASKS, readTasks, tasksUsing } from '../../learning/outcomes/tasks.ts';
import { parseBundle, shortHash, textOf } from '../../skills/bundle.ts';
import { bundleDiff } from '../../skills/card.ts';
import { describeEvidence } from '../../skills/evidence.ts';
import { allRecords, CHANGES, eventsOf, recordOf, type SkillRecord, versionOf } from '../../skills/ledger.ts';
import { NotFound, type Page, type Visit } from '../context.ts';
import { type Content, href, html } from '../html.ts';
import { diffBlock, markdown, textBlock } from '../markdown.ts';
import { badge, count, dotted, fold, form, here, muted, paged, panel, rows, safe, when } from '../parts.ts';

const SKILLS = 25;
const VERSIONS = 10;
const TRIALS = 5;

interface Listed {
  library: Library;
  record: SkillRecord;
  uses?: number;
}

/** Live ones first, then a client's own, then the most used. Only an operator sees use across all clients. */
export function skillsOf(visit: Visit, client?: Client): Listed[] {
  const counted = client?.db
    .select({ skill: skillUses.skill, uses: countOf() })
    .from(skillUses)
    .groupBy(skillUses.skill)
    .all();
  const usesOf = ({ name, uses }: SkillRecord) =>
    counted ? (counted.find(({ skill }) => skill === name)?.uses ?? 0) : visit.operator ? uses : undefined;
  const rank = ({ library, record }: Listed) => 2 * Number(Boolean(record.hash)) + Number(Boolean(library.parent));
  return [...(client ? [client.library] : []), visit.directory.library]
    .flatMap((library) => allRecords(library).map((record) => ({ library, record, uses: usesOf(record) })))
    .sort((a, b) => rank(b) - rank(a) || (b.uses ?? 0) - (a.uses ?? 0));
}

function descriptionOf(library: Library, { hash, name }: SkillRecord): string {
  try {
    return parseBundle(versionOf(library, hash), name).description;
  } catch {
    // An archived skill has no live text, and one that a person edited may not parse.
    return '';
  }
}

export function skillRows({ words }: Visit, client: Client | undefined, skills: Listed[], brief = false): Content {
  const items = skills.map(({ library, record, uses }) => {
    const { name, hash, stale } = record;
    const link = href('skill', { client: client?.id, name, own: library.parent && 1 });
    return html`<div><a href="${link}">${name}</a> ${library.parent && badge(words.own, 'good')} ${!hash && badge(words.skillAction.archived)} ${stale && badge(words.skillAction.stale, 'warn')}
      ${!brief && html`<small>${clip(descriptionOf(library, record), 160)}</small>`}</div>${uses !== undefined && badge(words.uses(count(uses)))}`;
  });
  return rows(items, words.none);
}

export function skillsPage(visit: Visit): Page {
  const client = visit.param('client') ? visit.client() : undefined;
  const [shown, pager] = paged(visit, skillsOf(visit, client), SKILLS);
  return {
    title: visit.words.skills,
    client,
    body: html`<section class="panel">${skillRows(visit, client, shown)}</section>${pager}`,
  };
}

function trials(visit: Visit, library: Library, name: string, client?: Client): Content {
  // What was only proposed for the shared library may have arisen in a client that an approver does not serve.
  const which = and(
    eq(skillCandidates.name, name),
    visit.operator || library.parent ? undefined : eq(skillCandidates.state, 'promoted'),
  );
  const candidates = library.store.db
    .select()
    .from(skillCandidates)
    .where(which)
    .orderBy(desc(skillCandidates.at))
    .all();
  const [shown, pager] = paged(visit, candidates, TRIALS, 'trials');
  const reader = client && { client, channel: visit.person.id };
  const items = shown.map(
    ({
      id,
      hash,
      state,
      at,
      evidence,
    }) => html`<div><code>${shortHash(hash)}</code> ${badge(visit.words.skillAction[state])} <span class="muted">${when(at, library)}</span>
      ${evidence ? markdown(describeEvidence(evidence, id.slice(0, 6), visit.language, reader)) : muted(visit.words.notTried)}</div>`,
  );
  return [rows(items, visit.words.none), pager];
}

function use(visit: Visit, name: string, version: string, client?: Client): Content {
  const { words } = visit;
  if (!client) {
    const [shown, pager] = paged(visit, visit.clients, SKILLS, 'clients');
    const links = shown.map(
      ({ id, name: label }) => html`<a class="button small" href="${here(visit, { client: id })}">${label}</a>`,
    );
    return [muted(words.useByClient), html`<div class="filter">${links}</div>`, pager];
  }
  const tasks = tasksUsing(client, name, { version: shortHash(version), audiences: visit.audiences });
  if (tasks.length === 0) return muted(words.unused);
  const links = tasks
    .slice(0, TRIALS)
    .map(
      (id) =>
        html`<a class="button small" href="${href('run', { client: client.id, id })}">${words.run} ${id.slice(0, 6)}</a>`,
    );
  return [
    markdown(outcomeWording[visit.language].figures(figuresOf(readTasks(client, tasks)))),
    tasks.length >= MOST_TASKS && muted(words.latestTasks(MOST_TASKS)),
    html`<div class="actions">${links}</div>`,
  ];
}

export function skillPage(visit: Visit): Page {
  const { words } = visit;
  const client = visit.param('client') ? visit.client() : undefined;
  const own = client && visit.param('own') ? 1 : undefined;
  const library = client && own ? client.library : visit.directory.library;
  const name = visit.param('name');
  const record = recordOf(library, name);
  if (!record) throw new NotFound();
  const changes = eventsOf(library, name).filter(({ action }) => CHANGES.includes(action));
  const chosen = changes.find(({ hash }) => hash?.startsWith(visit.param('version')));
  if (!chosen?.hash) throw new NotFound();
  const mayChange = visit.operator || Boolean(own);
  const [shown, pager] = paged(visit, changes, VERSIONS);
  const versions = shown.map(
    ({
      id,
      hash,
      action,
      at,
      by,
      why,
    }) => html`<div>${hash && html`<a href="${here(visit, { version: shortHash(hash) })}" aria-current="${String(id === chosen.id)}"><code>${shortHash(hash)}</code></a>`} ${words.skillAction[action]}
      <small>${dotted(when(at, library), mayChange && by, mayChange && why)}</small></div>${id === changes[0]?.id && hash && badge(words.live, 'good')}`,
  );
  const bundle = versionOf(library, chosen.hash);
  const payer = client ?? visit.clients[0];
  const fields = { client: payer?.id, own, skill: name, version: chosen.hash };
  const confirm = form(
    visit,
    'decide',
    fields,
    html`${muted(own ? words.rollBackOwn : words.rollBackShared)}<button class="danger">${words.confirmRollBack}</button>`,
  );
  const version = [
    chosen.previous && [
      muted(words.changedFrom(shortHash(chosen.previous))),
      diffBlock(safe(bundleDiff(versionOf(library, chosen.previous), bundle))),
    ],
    fold('SKILL.md', textBlock(safe(textOf(bundle))), !chosen.previous),
    mayChange &&
      payer &&
      record.hash &&
      record.hash !== chosen.hash &&
      html`<details class="ask"><summary class="button">${words.rollBackTo}</summary>${confirm}</details>`,
  ];
  const body = html`${client && html`<h2>${name}</h2>`}${muted(descriptionOf(library, record))}<div class="grid">
    ${panel(words.versions, [rows(versions, words.none), pager])}${panel(html`${words.use} <code>${shortHash(chosen.hash)}</code>`, use(visit, name, chosen.hash, client))}
    ${panel(html`${words.version} <code>${shortHash(chosen.hash)}</code>`, version, true)}${panel(words.trials, trials(visit, library, name, client), true)}</div>`;
  return { title: name, client, body };
}
