/** Real time that a test can push forward. Timers that a jump passes fire at once, in order. */
export function testClock(start = Date.now()) {
  let offset = start - Date.now();
  const timers = new Set<any>();
  const now = () => Date.now() + offset;
  const cancel = (timer) => {
    clearTimeout(timer.handle);
    timers.delete(timer);
  };
  const arm = (timer) => {
    clearTimeout(timer.handle);
    timer.handle = setTimeout(
      () => {
        cancel(timer);
        timer.action();
      },
      Math.max(0, timer.due - now()),
    );
  };
  return {
    now,
    after(ms, action) {
      const timer = { due: now() + ms, action };
      timers.add(timer);
      arm(timer);
      return () => cancel(timer);
    },
    advance(ms) {
      offset += ms;
      for (const timer of [...timers].sort((a, b) => a.due - b.due)) arm(timer);
    },
  };
}
