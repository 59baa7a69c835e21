import { execFileSync } from 'node:child_process';
import dns from 'node:dns/promises';
import { once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';
import path from 'node:path';
import { mock } from 'node:test';
import tls from 'node:tls';
import { proxyGlobalFetch } from '../../../src/core/network/dispatcher.ts';
import { setProxies } from '../../../src/core/network/proxies.ts';
import { scratch } from '../../support/scratch.ts';

// The guard never asks a real resolver.
mock.method(dns, 'lookup', async () => []);

/** A `NO_PROXY` that sends even loopback, where the fakes are, through the proxy. */
export const EVERYTHING = { NO_PROXY: 'nothing.invalid' };

/** Until the test ends. */
export function useProxy(t, variables) {
  setProxies(variables);
  proxyGlobalFetch();
  t.after(() => setProxies({}));
}

/** For site.test and 127.0.0.1. */
export const certificate = (() => {
  const [keyFile, file] = ['key.pem', 'cert.pem'].map((name) => path.join(scratch().dir, name));
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=site.test';
  const names = ['-addext', 'subjectAltName=DNS:site.test,IP:127.0.0.1'];
  execFileSync('openssl', [...request.split(' '), ...names, '-keyout', keyFile, '-out', file], { stdio: 'ignore' });
  return { key: fs.readFileSync(keyFile), cert: fs.readFileSync(file), file };
})();

export function trustCertificate(t) {
  const { connect } = tls;
  t.mock.method(tls, 'connect', (options) => connect({ ...options, ca: certificate.cert }));
}

export async function secureSite(t, handle: any = (_, response) => response.end('secure')) {
  const hits = [];
  const server = https.createServer(certificate, (request, response) => {
    hits.push(`${request.headers.host}${request.url}`);
    handle(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return { hits, port: (server.address() as any).port };
}
