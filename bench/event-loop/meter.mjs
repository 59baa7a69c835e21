// Loaded into the bot. Answers each message with the event loop's longest stall since the one before. Linux only.
import fs from 'node:fs';

const stat = fs.openSync(`/proc/self/task/${process.pid}/schedstat`, 'r');
const buffer = Buffer.alloc(64);
const mainThreadMs = () => Number.parseInt(buffer.toString('latin1', 0, fs.readSync(stat, buffer, 0, 64, 0)), 10) / 1e6;
const now = () => ({ cpu: mainThreadMs(), wall: performance.now() });

let last = now();
let longest = { cpu: 0, wall: 0 };
function tick() {
  const at = now();
  longest = { cpu: Math.max(longest.cpu, at.cpu - last.cpu), wall: Math.max(longest.wall, at.wall - last.wall) };
  last = at;
}
setInterval(tick, 2).unref();
process.on('message', () => {
  tick();
  process.send({ ...longest, totalCpu: last.cpu });
  longest = { cpu: 0, wall: 0 };
});
