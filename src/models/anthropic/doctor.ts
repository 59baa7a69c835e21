import { SECOND } from '../../core/util/clock.ts';
import type { Finding } from '../../core/util/errors.ts';
import { type Account, connect, toModelError } from './client.ts';
import { inWorkspace, isWorkspaceError, listWorkspaces, WORKSPACE_VARIABLE } from './workspace.ts';

const KEY = 'ANTHROPIC_API_KEY';
const KEY_FIX = `Create a key in the Anthropic console and set ${KEY} in the home's .env, or run "steward init".`;
const NETWORK_FIX = 'Check the network and ANTHROPIC_BASE_URL, then try again.';
const MODEL_FIX = 'Name a current model under "models" in steward.yaml or client.yaml.';

const problem = (subject: string, detail: string, fix: string): Finding => ({ level: 'problem', subject, detail, fix });

async function lookUp(account: Account, model: string) {
  try {
    const client = await connect(account);
    return { ...(await client.models.retrieve(model, {}, { timeout: 10 * SECOND })), workspaceId: account.workspaceId };
  } catch (error) {
    throw toModelError(error, account, Date.now());
  }
}

async function workspaceProblem(account: Account, detail: string): Promise<Finding> {
  const choices = (await listWorkspaces(account)).map(({ id, name }) => `${id} (${name})`).join(', ');
  const where = choices ? `one of ${choices}` : "the id shown under Settings, Workspaces in Anthropic's console";
  const fix = `In the .env that holds the key, set ${WORKSPACE_VARIABLE} to ${where}. Or create a key for one workspace, and leave the variable out.`;
  return problem(WORKSPACE_VARIABLE, detail, fix);
}

async function checkOne(account: Account, model: string): Promise<Finding> {
  const subject = `Model ${model}`;
  try {
    const { lifecycle, retires_at, workspaceId } = await inWorkspace(account, (scoped) => lookUp(scoped, model));
    if (lifecycle === 'retired') return problem(subject, 'It is retired.', MODEL_FIX);
    const where = workspaceId ? ` in workspace ${workspaceId}` : '';
    if (lifecycle !== 'deprecated') return { level: 'ok', subject, detail: `The key can use it${where}.` };
    const detail = `It is deprecated${retires_at ? ` and retires on ${retires_at.slice(0, 10)}` : ''}.`;
    return { level: 'warning', subject, detail, fix: MODEL_FIX };
  } catch (error) {
    if (isWorkspaceError(error)) return workspaceProblem(account, error.message);
    const { failure, message } = toModelError(error, account, Date.now());
    if (failure === 'key') return problem(KEY, `It was refused: ${message}`, KEY_FIX);
    if (failure === 'billing') return problem(KEY, message, 'Add credit or raise the limit in the console.');
    if (failure !== 'unknown_model')
      return problem('Model service', `It could not be checked: ${message}`, NETWORK_FIX);
    if (!account.baseUrl) return problem(subject, 'There is no such model.', MODEL_FIX);
    // A gateway may pass messages on without describing models.
    const detail = 'Not checked: the service at ANTHROPIC_BASE_URL does not list it.';
    return { level: 'warning', subject, detail, fix: `Check that the address does not end in /v1. ${MODEL_FIX}` };
  }
}

/** Looks each model up, which costs nothing. */
export async function checkModel({ apiKey, ...rest }: Partial<Account>, models: string[]): Promise<Finding[]> {
  if (!apiKey) return [problem(KEY, 'It is not set.', KEY_FIX)];
  const findings = await Promise.all([...new Set(models)].map((model) => checkOne({ apiKey, ...rest }, model)));
  return [...new Map(findings.map((finding) => [finding.subject, finding])).values()];
}
