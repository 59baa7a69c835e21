// Answers everything under /dashboard. A GET changes nothing, so a link preview uses nothing up.
import type { IncomingHttpHeaders } from 'node:http';
import { isOperator } from '../../core/clients/roles.ts';
import { LANGUAGES } from '../../core/messages/language.ts';
import { MINUTE, SECOND } from '../../core/util/clock.ts';
import { type Address, sha256 } from '../../core/util/ids.ts';
import type { Log } from '../../core/util/log.ts';
import { type Access, SESSION_LIFE } from './access.ts';
import { busyClients, clientsDecidedBy, NotFound, type Page, RequestContext, type Services } from './context.ts';
import { decide } from './decide.ts';
import { surveyFigures, surveyWaiting } from './figures.ts';
import { type Content, type Html, html } from './html.ts';
import { layout, plainPage } from './layout.ts';
import { markdown, warmMarkdown } from './markdown.ts';
import { dashboardMessages } from './messages.ts';
import { chartsPage } from './pages/charts.ts';
import { clientPage } from './pages/client.ts';
import { clientsPage, nowPage } from './pages/home.ts';
import { runPage } from './pages/run.ts';
import { runsPage } from './pages/runs.ts';
import { skillPage, skillsPage } from './pages/skills.ts';
import { ICON, STYLE, STYLE_FILE } from './style.ts';
import { stopSurveys } from './survey.ts';

export interface WebRequest {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

interface Answer {
  status: number;
  body?: string;
  contentType?: string;
  headers?: Record<string, string>;
}

const PAGES = new Map<string, (context: RequestContext) => Page | Promise<Page>>([
  ['', nowPage],
  ['clients', clientsPage],
  ['client', clientPage],
  ['runs', runsPage],
  ['run', runPage],
  ['skills', skillsPage],
  ['skill', skillPage],
  ['charts', chartsPage],
]);

const GUARDS = {
  'content-security-policy':
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'x-robots-tag': 'noindex',
};

const page = (status: number, body: Html): Answer => ({
  status,
  body: String(body),
  contentType: 'text/html; charset=utf-8',
});
const redirect = (location: string, headers = {}): Answer => ({ status: 303, headers: { location, ...headers } });
const asset = (body: string, contentType: string): Answer => ({
  status: 200,
  body,
  contentType,
  headers: { 'cache-control': 'max-age=604800' },
});

export class Dashboard {
  /** Cookies ignore ports, and two installs may share a host. */
  readonly #cookie: string;
  readonly #closings = new Map<string, () => void>();

  constructor(
    readonly services: Services,
    readonly access: Access,
    readonly log: Log,
  ) {
    this.#cookie = `steward-${sha256(services.app.home).slice(0, 8)}`;
  }

  static async open(services: Services, access: Access, log: Log): Promise<Dashboard> {
    await warmMarkdown();
    return new Dashboard(services, access, log);
  }

  async respond(request: WebRequest): Promise<Answer> {
    const answer = await this.#route(request).catch((error: unknown) => {
      if (error instanceof NotFound) return this.#plain(404, 'notFound');
      this.log.error({ err: error }, 'a dashboard page failed');
      return this.#plain(500, 'fault');
    });
    return { ...answer, headers: { ...GUARDS, ...answer.headers } };
  }

  close(): void {
    stopSurveys(this.services.app);
    for (const cancel of this.#closings.values()) cancel();
  }

  /** The next click is likely to need the same databases. */
  #closeLater(ids: Set<string>): void {
    const { app } = this.services;
    for (const id of ids) {
      this.#closings.get(id)?.();
      const close = () => busyClients(app).has(id) || app.release(id);
      this.#closings.set(id, app.clock.after(MINUTE, close));
    }
  }

  #plain(status: number, which: keyof typeof dashboardMessages.en.doors, more?: Content): Answer {
    const { language } = this.services.app.settings.install;
    const { doors, back } = dashboardMessages[language];
    const [title = '', text = ''] = doors[which];
    const way = more ?? (status !== 401 && html`<p><a href="./">${back}</a></p>`);
    return page(status, plainPage(language, title, [markdown(text), way]));
  }

  #admits(person: Address): boolean {
    const { app } = this.services;
    return isOperator(app.settings.install, person) || clientsDecidedBy(app, person).length > 0;
  }

  /** With no Path, the cookie is for this folder, whatever a proxy has put before it. */
  #setCookie(secret: string, headers: IncomingHttpHeaders) {
    const secure = headers.origin?.startsWith('https:') || headers['x-forwarded-proto'] === 'https';
    const life = secret ? SESSION_LIFE / SECOND : 0;
    return {
      'set-cookie': `${this.#cookie}=${secret}; Max-Age=${life}; HttpOnly; SameSite=Lax${secure ? '; Secure' : ''}`,
    };
  }

  #enter(token: string, posted: boolean, headers: IncomingHttpHeaders): Answer {
    const { app } = this.services;
    const person = this.access.links.find(token)?.person;
    if (!person || !this.#admits(person.id)) return this.#plain(401, 'usedUp');
    if (posted) return redirect('./', this.#setCookie(this.access.signIn(token) ?? '', headers));
    // The clients are read while the person reaches for the button.
    const clients = clientsDecidedBy(app, person.id);
    void surveyWaiting(app, clients).then(() => surveyFigures(app, clients));
    const { signIn } = dashboardMessages[app.settings.install.language];
    const button = html`<form method="post" action="./enter"><input type="hidden" name="token" value="${token}"><button class="primary" autofocus>${signIn}</button></form>`;
    return this.#plain(200, 'welcome', button);
  }

  async #route({ method, url, headers, body }: WebRequest): Promise<Answer> {
    const [, name, search] = /^\/dashboard(?:\/([^?]*))?(?:\?(.*))?$/s.exec(url) ?? [];
    const posted = method === 'POST';
    if (!posted && method !== 'GET' && method !== 'HEAD') return { status: 405, headers: { allow: 'GET, HEAD, POST' } };
    if (name === undefined) return redirect('./dashboard/');
    if (name === STYLE_FILE) return asset(STYLE, 'text/css; charset=utf-8');
    if (name === 'icon.svg') return asset(ICON, 'image/svg+xml');
    if (posted && (headers['sec-fetch-site'] ?? 'same-origin') !== 'same-origin') return this.#plain(403, 'staleForm');

    const query = new URLSearchParams(posted ? body.toString() : search);
    const token = query.get('token') ?? '';
    const secret = new RegExp(`(?:^|; *)${this.#cookie}=(\\w+)`).exec(headers.cookie ?? '')?.[1] ?? '';
    const session = this.access.sessions.find(secret);
    if (name === 'enter')
      return session && !this.access.links.find(token) ? redirect('./') : this.#enter(token, posted, headers);
    if (!session || !this.#admits(session.person.id)) return this.#plain(401, 'signedOut');
    if (posted && sha256(query.get('csrf') ?? '') !== sha256(session.csrf)) return this.#plain(403, 'staleForm');
    if (posted && name === 'leave') {
      this.access.sessions.drop(secret);
      return redirect('./', this.#setCookie('', headers));
    }
    const context = new RequestContext(this.services, session, name, query);
    try {
      if (posted) return await this.#act(context);
      const build = PAGES.get(name);
      if (!build) throw new NotFound();
      return page(200, layout(context, await build(context)));
    } finally {
      this.#closeLater(context.opened);
    }
  }

  async #act(context: RequestContext): Promise<Answer> {
    const { session } = context;
    if (context.page === 'language') session.language = LANGUAGES.find((one) => one === context.param('to'));
    else if (context.page === 'decide') session.notice = await decide(context);
    else throw new NotFound();
    return redirect(/^\.\/[a-z]*(\?[!-~]*)?$/.test(context.param('back')) ? context.param('back') : './');
  }
}
