// Findings name files, lines and ids, and quote nothing that people said, so /forget has nothing to erase in them.

import type { Language } from '../../core/messages/language.ts';
import { auditMessages } from './messages.ts';

export const QUESTIONS = ['separation', 'memory', 'skills', 'automation', 'visibility'] as const;
export type Question = (typeof QUESTIONS)[number];

type FindingMessages = (typeof auditMessages)['en']['findings'];
type Explanation = Pick<AuditFinding, 'detail' | 'fix'>;

export interface AuditFinding {
  /** Advice is a heuristic or a preference, and never triggers a weekly report. */
  level: 'problem' | 'advice';
  code: keyof FindingMessages;
  /** Null for a finding about the install. */
  client: string | null;
  subject: string;
  detail: string;
  fix: string;
}

export interface AuditAnswer {
  id: Question;
  question: string;
  answer: 'yes' | 'mostly' | 'no';
  /** How many files, skills, schedules or runs were looked at. */
  checked: number;
  findings: AuditFinding[];
}

/** Collects one question's findings, for one client or for the install. */
export class Report {
  constructor(
    readonly answer: AuditAnswer,
    readonly language: Language,
    readonly client: string | null,
  ) {}

  count(more = 1): void {
    this.answer.checked += more;
  }

  add<Code extends keyof FindingMessages>(
    level: AuditFinding['level'],
    subject: string,
    code: Code,
    ...values: Parameters<FindingMessages[Code]>
  ): void {
    const format = auditMessages[this.language].findings[code] as (...values: unknown[]) => Explanation;
    const { detail, fix } = format(...values);
    this.answer.findings.push({ level, code, client: this.client, subject, detail, fix });
    if (this.answer.answer !== 'no') this.answer.answer = level === 'problem' ? 'no' : 'mostly';
  }

  /** Such as `steward skills --client acme`. */
  command(name: string): string {
    return `steward ${name}${this.client ? ` --client ${this.client}` : ''}`;
  }
}
