// The HTTP transport for MCP servers, with OAuth token refresh.
import {
  type FetchLike,
  OAuthError,
  refreshAuthorization,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { limitResponseSize } from '../../core/util/byte-limit.ts';
import { SECOND } from '../../core/util/clock.ts';
import { type Endpoint, type Server, ServerProblem } from './server.ts';
import { readLogin, saveLogin } from './token-store.ts';

const MAX_MB = 10;
const LOGIN_EXPIRED_CODES = ['invalid_grant', 'invalid_client', 'unauthorized_client'];

const boundedFetch: FetchLike = async (url, init) => limitResponseSize(await fetch(url, init), MAX_MB);

/** A fetch with a time limit, for OAuth requests. It adds none of the configured headers. */
export const oauthFetch: FetchLike = (url, init) =>
  boundedFetch(url, { ...init, signal: AbortSignal.timeout(20 * SECOND) });

export const loginProblem = ({ name, client, transport: reach }: Server): ServerProblem =>
  new ServerProblem((messages) =>
    'url' in reach && reach.loginFile ? messages.logIn(name, client) : messages.refusedHeader,
  );

async function refresh(server: Server, endpoint: Endpoint, refused: string | undefined): Promise<void> {
  const login = readLogin(endpoint);
  // Another process, such as the doctor, has refreshed it meanwhile.
  if (login && login.tokens.access_token !== refused) return;
  if (!login?.tokens.refresh_token || !endpoint.loginFile) throw loginProblem(server);
  const tokens = await refreshAuthorization(login.issuer, {
    metadata: login.metadata,
    clientInformation: login.client,
    refreshToken: login.tokens.refresh_token,
    resource: login.resource,
    fetchFn: oauthFetch,
  }).catch((error: unknown) => {
    throw error instanceof OAuthError && LOGIN_EXPIRED_CODES.includes(error.code) ? loginProblem(server) : error;
  });
  if (readLogin(endpoint)?.id === login.id) saveLogin(endpoint.loginFile, { ...login, tokens });
}

export function httpTransport(server: Server, endpoint: Endpoint): StreamableHTTPClientTransport {
  let sent: string | undefined;
  // Concurrent requests share one refresh, because a refresh token may be single-use.
  let refreshing: Promise<void> | undefined;
  return new StreamableHTTPClientTransport(new URL(endpoint.url), {
    requestInit: { headers: endpoint.headers },
    fetch: boundedFetch,
    authProvider: {
      async token() {
        sent = readLogin(endpoint)?.tokens.access_token;
        return sent;
      },
      onUnauthorized() {
        refreshing ??= refresh(server, endpoint, sent).finally(() => {
          refreshing = undefined;
        });
        return refreshing;
      },
    },
  });
}
