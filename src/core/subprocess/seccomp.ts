// The file tools check a path and then open it. A command that could make a link or a named pipe could swap one in
// between the two, and have the bot read its own secrets or wait for ever. So those system calls fail.

/** In order: symlinkat, mknodat, io_uring_setup (which can make links), add_key, request_key, keyctl, symlink, mknod. */
const ARCHITECTURES: Record<string, { id: number; denied: number[] }> = {
  x64: { id: 0xc000003e, denied: [266, 259, 425, 248, 249, 250, 88, 133] },
  arm64: { id: 0xc00000b7, denied: [36, 33, 425, 217, 218, 219] },
};

const [LOAD, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x15, 0x35, 0x06];
const [CALL_OFFSET, ARCHITECTURE_OFFSET] = [0, 4];
const [ALLOW, FAIL_WITH_EPERM] = [0x7fff0000, 0x00050001];
const FIRST_X32_CALL = 0x40000000;

type Instruction = [code: number, value: number, skipIfTrue?: number, skipIfFalse?: number];

/** A classic BPF program, or undefined on a processor whose call numbers are not listed. */
export function seccompFilter(): Buffer | undefined {
  const known = ARCHITECTURES[process.arch];
  if (!known) return undefined;
  const { id, denied } = known;
  const program: Instruction[] = [
    [LOAD, ARCHITECTURE_OFFSET],
    [IF_EQUAL, id, 0, denied.length + 3],
    [LOAD, CALL_OFFSET],
    [IF_AT_LEAST, FIRST_X32_CALL, denied.length + 1],
    ...denied.map((call, index): Instruction => [IF_EQUAL, call, denied.length - index]),
    [RETURN, ALLOW],
    [RETURN, FAIL_WITH_EPERM],
  ];
  const bytes = Buffer.alloc(program.length * 8);
  for (const [index, [code, value, skipIfTrue = 0, skipIfFalse = 0]] of program.entries()) {
    bytes.writeUInt16LE(code, index * 8);
    bytes.set([skipIfTrue, skipIfFalse], index * 8 + 2);
    bytes.writeUInt32LE(value, index * 8 + 4);
  }
  return bytes;
}
