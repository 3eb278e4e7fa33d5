// Runs on a machine that has no Nexus yet, as: node -e THIS <nonce> <folder> <bytes>
import { writeSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { putInPlace, type PackedFile } from '../install/copy.js';
import { toNexusError } from '../protocol/errors.js';
import { answerLine } from '../transport/link-marker.js';

const STALLED_MS = 60_000;

const [nonce = '', folder = '', bytes] = process.argv.slice(1);
const chunks: Buffer[] = [];
let missing = Number(bytes);

// Unless all of it comes, nothing is written.
process.exitCode = 1;
const stalled = setTimeout(() => process.exit(), STALLED_MS).unref();
process.stdin.on('data', (chunk: Buffer) => {
  stalled.refresh();
  chunks.push(chunk);
  if ((missing -= chunk.length) > 0) return;
  try {
    putInPlace(folder, JSON.parse(gunzipSync(Buffer.concat(chunks)).toString()) as PackedFile[]);
    process.exit(0);
  } catch (error) {
    const { code, message } = toNexusError(error);
    writeSync(1, answerLine(nonce, code === 'disk' ? 'far_disk' : 'far_daemon', message));
    process.exit();
  }
});
writeSync(1, answerLine(nonce, 'send'));
