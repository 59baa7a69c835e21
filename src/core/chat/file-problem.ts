import { fileProblemMessages } from '../messages/file-problems.ts';
import type { Language } from '../messages/language.ts';
import { UserError } from '../util/errors.ts';

export type FileProblemKind = keyof typeof fileProblemMessages.en.problem | { limitMb: number };

export const describeFileProblem = (problem: FileProblemKind, language: Language): string =>
  typeof problem === 'string'
    ? fileProblemMessages[language].problem[problem]
    : fileProblemMessages[language].tooLarge(problem.limitMb);

/** Why a file cannot be fetched or read, in a form that can be shown in any language. */
export class FileProblem extends UserError {
  constructor(readonly problem: FileProblemKind) {
    super(describeFileProblem(problem, 'en'));
  }
}
