// What follows each way in which a model call can end. Call these inside a transaction.

import { fileWording } from '../../features/files/messages.ts';
import { recordRun } from '../../features/learning/record-cases.ts';
import { checkpointAfter } from '../../features/learning/triggers.ts';
import { meansSilence } from '../../features/schedules/run.ts';
import type { CapReached } from '../budget/meter.ts';
import { action } from '../chat/button-action.ts';
import { agentWording } from '../messages/agent.ts';
import { budgetWording } from '../messages/budget.ts';
import { type Answer, callsOf, type ModelError, textOf, userText } from '../model/model.ts';
import { addHistory } from '../store/history.ts';
import { placeOf, say, show, shownPost } from '../store/outbox.ts';
import { type Run, replyKey, updateRun } from '../store/runs.ts';
import { MINUTE } from '../util/clock.ts';
import { clip, literal, oneLine } from '../util/text.ts';
import { addCalls } from './calls.ts';
import type { Talk, Turn } from './context.ts';
import { textBeforeCalls, withDrafts } from './drafts.ts';
import { allImages, unseenImages } from './images.ts';
import { countRound } from './intake.ts';
import { note } from './prompt-blocks.ts';
import { endRun, failRun, finishReply } from './runs.ts';
import { noteIfCutShort } from './step-limit.ts';
import { append, dropImages, endSegment, noteSize, outsideSources, shrinkTranscript } from './transcript.ts';

const RETRY_DELAYS_MS = [500, 1000, 2000, 4000, 8000];
const LONGEST_WAIT = 2 * MINUTE;
const MOST_CUT_OFFS = 3;
const REASON_CHARS = 500;
const NOTHING_SHOWN = 'Nothing that you wrote before a tool call was shown. Write your whole answer now.';

const wordsFor = ({ client }: Talk) => agentWording[client.settings.language];

const withReason = (what: string, reason: string | undefined): string =>
  reason ? `${what}\n\n> ${literal(clip(oneLine(reason), REASON_CHARS))}` : what;

/** Leaves the run to be stepped again later, and takes back its broken draft. Fails it once its tries are used up. */
export function retryLater(talk: Talk, run: Run, lastingFailure: string, atLeastMs = 0): void {
  const { client, conversation } = talk;
  const delay = RETRY_DELAYS_MS[run.attempts];
  if (delay === undefined || atLeastMs > LONGEST_WAIT) {
    failRun(talk, run, lastingFailure);
    return;
  }
  const wait = Math.max(delay, Math.ceil(atLeastMs));
  updateRun(client, run, { attempts: run.attempts + 1, retryAt: client.clock.now() + wait });
  if (conversation.clientFacing || conversation.brief) finishReply(talk, run, '');
  else if (wait > 2000 || shownPost(client, replyKey(run))) {
    const { retrying, stop } = wordsFor(talk);
    const buttons = [{ label: stop, action: action('stop', client, run.id) }];
    show(client, replyKey(run), placeOf(conversation), { text: '', status: retrying, buttons }, 'open');
  }
}

function makeRoom(talk: Talk, run: Run, reason?: string): void {
  if (!shrinkTranscript(talk)) {
    failRun(talk, run, withReason(wordsFor(talk).failure.too_long, reason));
  } else updateRun(talk.client, run, { steps: run.steps + 1 });
}

/** A refused image would fail every later request too. The newest are suspected first. False if there is none. */
function goOnWithoutImages(talk: Talk): boolean {
  const { client, conversation } = talk;
  if (!dropImages(talk, unseenImages) && !dropImages(talk, allImages)) return false;
  if (!conversation.brief) say(client, placeOf(conversation), fileWording[client.settings.language].imagesRefused);
  return true;
}

export function takeFailure(talk: Talk, run: Run, { failure, details, message }: ModelError): void {
  if (failure === 'aborted') return;
  const words = wordsFor(talk).failure;
  const because = (what: string) => withReason(what, message);
  // Some routers say that there is no such model when they have none that sees.
  const refused = failure === 'rejected' || (failure === 'unknown_model' && /image/i.test(message));
  if (refused && goOnWithoutImages(talk)) return;
  if (failure === 'too_long') makeRoom(talk, run, message);
  else if (failure === 'passing') retryLater(talk, run, because(words.passing), details.retryAfterMs);
  else if (failure === 'stale_thinking') {
    endSegment(talk);
    retryLater(talk, run, because(words.rejected));
  } else failRun(talk, run, because(words[failure]));
}

/** Of a day's or a month's cap the meter has told the team already. A paused run is stepped again after the resume. */
export function takeCapReached(talk: Talk, run: Run, { cap }: CapReached): void {
  const words = budgetWording[talk.client.settings.language];
  if (cap.of === 'run') failRun(talk, run, words.runSpent(cap.usd));
  else if (cap.of !== 'pause') failRun(talk, run, words.paused, false);
}

function deliver(talk: Talk, run: Run, text: string): void {
  const untrusted = outsideSources(talk).length > 0;
  finishReply(talk, run, text);
  addHistory(talk.client, talk.conversation, { kind: 'answer', speaker: 'Steward', text, untrusted, run: run.id });
}

function keepAsCase(turn: Turn, run: Run): void {
  try {
    recordRun(turn, run);
  } catch (error) {
    // The answer matters more.
    turn.log.warn({ err: error, run: run.id }, 'a run could not be kept as a case');
  }
}

function finishWith(talk: Turn, run: Run, text: string): void {
  const { brief } = talk.conversation;
  const { done } = wordsFor(talk);
  const earlier = text && !brief ? [] : textBeforeCalls(talk);
  const saidNothing = !text && earlier.length === 0;
  // Some models return what they write before a call as hidden reasoning, and believe that it was read.
  if (saidNothing && run.toolCalls > 0 && !run.rounds.includes('said nothing')) {
    countRound(talk, run, 'said nothing');
    append(talk, userText(note(NOTHING_SHOWN)));
    return;
  }
  if (!text) finishReply(talk, run, saidNothing ? done : '');
  keepAsCase(talk, run);
  const result = brief?.firing && meansSilence(text) ? text : withDrafts(earlier, text);
  endRun(talk, run, 'done', noteIfCutShort(talk, run, result || (brief?.firing ? '' : done)));
  if (!brief) checkpointAfter(talk, run);
}

function keepAnswer(talk: Turn, run: Run, { message, stop, usage }: Answer): void {
  const words = wordsFor(talk);
  const text = textOf(message).trim();
  updateRun(talk.client, run, { steps: run.steps + 1, attempts: 0, retryAt: 0 });
  noteSize(talk, usage);
  if (text && !talk.conversation.brief) deliver(talk, run, text);

  if (message.parts.length || stop === 'paused') append(talk, message);

  if (stop === 'tools') addCalls(talk, callsOf(message));
  else if (stop === 'length') {
    if (countRound(talk, run, 'cut off') >= MOST_CUT_OFFS) failRun(talk, run, words.cutOff);
    else
      append(
        talk,
        userText(
          note(
            'Your answer was cut off at its length limit, and none of its calls ran. Go on from there, in smaller pieces.',
          ),
        ),
      );
  } else if (stop === 'done' && !text && run.steps === 1 && run.origin === 'message') {
    failRun(talk, run, words.noAnswer);
  } else if (stop !== 'paused') finishWith(talk, run, text);
}

export function takeAnswer(talk: Turn, run: Run, answer: Answer): void {
  if (answer.stop === 'invalid') retryLater(talk, run, wordsFor(talk).noAnswer);
  else if (answer.stop === 'context_full') makeRoom(talk, run);
  else if (answer.stop === 'refusal') failRun(talk, run, withReason(wordsFor(talk).refusal, answer.reason));
  else keepAnswer(talk, run, answer);
}
