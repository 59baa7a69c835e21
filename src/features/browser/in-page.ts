// These functions are sent to the page as source text, so they use nothing outside themselves.

interface Listeners {
  addEventListener(type: string, listener: object, options: object): void;
}

interface Element {
  tagName: string;
  type?: string;
  name?: string;
  value?: string;
  checked?: boolean;
  textContent?: string;
  form?: Element | null;
  labels?: ArrayLike<Element> | null;
  baseURI: string;
  ownerDocument: Element & { defaultView: Listeners };
  getAttribute(name: string): string | null;
  closest(selector: string): Element | null;
  querySelectorAll(selector: string): Iterable<Element>;
}

export function inspect(element: Element) {
  const control = element.closest('button, input, select, textarea') ?? element;
  const form = control.form ?? control.closest('form');
  const inputs = [...control.ownerDocument.querySelectorAll('input, select, textarea')];
  const fields = inputs
    .filter((input) => !form || input.form === form)
    .filter(({ type = '', checked }) =>
      ['checkbox', 'radio'].includes(type) ? checked : !['submit', 'button', 'image', 'reset'].includes(type),
    )
    .map((input) => ({
      name: input.name || input.labels?.[0]?.textContent || input.getAttribute('aria-label') || input.type,
      type: input.type,
      value: input.value ?? '',
    }));
  const isButton = ['submit', 'button', 'image', 'reset'].includes(control.type ?? '');
  const action = control.getAttribute('formaction') ?? form?.getAttribute('action');
  return {
    tag: control.tagName,
    label:
      control.textContent?.trim() ||
      control.getAttribute('aria-label') ||
      (isButton ? control.value : control.name) ||
      '',
    submits: Boolean(form) && ['submit', 'image'].includes(control.type ?? ''),
    takesText: !isButton && /^(INPUT|TEXTAREA)$/.test(control.tagName) && !/checkbox|radio/.test(control.type ?? ''),
    action: action ? new URL(action, control.baseURI).href : undefined,
    method: control.getAttribute('formmethod') ?? form?.getAttribute('method'),
    fields,
  };
}

/** Blocks form submissions until `unblockForms`. A click on a label, for example, can trigger a submit button. */
export function blockForms(element: Element) {
  const hold = {
    caught: false,
    release: new AbortController(),
    handleEvent(event: Event) {
      this.caught = true;
      event.preventDefault();
      event.stopImmediatePropagation();
    },
  };
  element.ownerDocument.defaultView.addEventListener('submit', hold, { capture: true, signal: hold.release.signal });
  return hold;
}

export function unblockForms(hold: ReturnType<typeof blockForms>): boolean {
  hold.release.abort();
  return hold.caught;
}
