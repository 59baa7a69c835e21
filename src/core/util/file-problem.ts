import { fileMessages } from '../../features/files/messages.ts';
import type { Language } from '../messages/language.ts';
import { UserError } from './errors.ts';

export const MB = 2 ** 20;

export type Problem = keyof typeof fileMessages.en.problem | { limitMb: number };

export const explain = (problem: Problem, language: Language): string =>
  typeof problem === 'string'
    ? fileMessages[language].problem[problem]
    : fileMessages[language].tooLarge(problem.limitMb);

/** Why a file cannot be had or read, in a form that can be told in any language. */
export class FileProblem extends UserError {
  constructor(readonly problem: Problem) {
    super(explain(problem, 'en'));
  }
}
