import { literal } from '../base/text.ts';
import { budgetWording, dollars } from '../base/wording/budget.ts';
import { type Totals, usageReport } from '../budget/report.ts';
import { findConversation } from '../store/conversations.ts';
import type { Command } from './command.ts';

const grouped = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

export const usageCommand: Command = {
  run({ client, event, scope }) {
    const { language, name, budget } = client.settings;
    const words = budgetWording[language];
    const line = (title: string, totals: Totals, cap?: number) => {
      const input = totals.input + totals.cacheRead + totals.cacheWrite;
      const cached = input ? Math.round((100 * totals.cacheRead) / input) : 0;
      const cost = `${dollars(totals.usd)}${cap === undefined ? '' : words.ofCap(cap)}`;
      return `- ${title}: **${cost}** · ${words.line(totals.calls, grouped(input), grouped(totals.output), cached)}`;
    };
    const report = usageReport(client, findConversation(client, event.place, scope)?.id);
    const lines = [
      ...(report.conversation ? [line(words.conversation, report.conversation)] : []),
      line(words.today, report.today, budget.daily_usd),
      line(words.month, report.month, budget.monthly_usd),
    ];
    return `${words.heading(literal(name))}\n\n${lines.join('\n')}`;
  },
};
