// A small ACP registry and its archives, on loopback.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { crc32, deflateRawSync, gzipSync } from 'node:zlib';
import { onTestFinished } from 'vitest';
import { thisPlatform } from '../../src/harnesses/adding/entry.js';

type Route = string | Buffer | ((response: ServerResponse) => void);

export async function serve(routes: Record<string, Route> = {}) {
  const requests: string[] = [];
  const server = createServer(({ url = '' }, response) => {
    requests.push(url);
    const route = routes[url];
    if (typeof route === 'function') route(response);
    else response.writeHead(route === undefined ? 404 : 200).end(route);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, routes, requests };
}

export const sha256 = (bytes: string | Buffer) => createHash('sha256').update(bytes).digest('hex');
export const index = (...agents: unknown[]) => JSON.stringify({ version: '1.0.0', agents });
export const agent = (id: string, distribution: unknown, more = {}) => ({
  id,
  name: 'Acme Agent',
  version: '1.2.3',
  description: 'An agent.',
  distribution,
  ...more,
});
export const binary = (target: object) => ({ binary: { [thisPlatform()]: { cmd: './acme', ...target } } });

export interface Member {
  name: string;
  content?: string | Buffer;
  link?: string;
  /** As a tar header has it. */
  type?: string;
  /** The size that it claims. */
  size?: number;
}

/** Written by hand, since no library would write the bad ones. */
export function tar(...members: Member[]) {
  const blocks = members.flatMap(({ name, content = '', link = '', type = link ? '2' : '0', size }) => {
    const [header, body] = [Buffer.alloc(512), Buffer.from(content)];
    const fields = { 0: name, 100: '0004755', 124: (size ?? body.length).toString(8).padStart(11, '0') };
    for (const [at, text] of Object.entries({
      ...fields,
      148: ' '.repeat(8),
      156: type,
      157: link,
      257: 'ustar\x0000',
    }))
      header.write(text, Number(at));
    const sum = header.reduce((total, byte) => total + byte, 0);
    header.write(`${sum.toString(8).padStart(6, '0')}\0`, 148);
    return [header, body, Buffer.alloc(-body.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

export const tgz = (...members: Member[]) => gzipSync(tar(...members));

export function zip(...members: Member[]) {
  const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  const halves = (...values: number[]) => Buffer.from(Uint16Array.from(values).buffer);
  let [files, directory] = [Buffer.alloc(0), Buffer.alloc(0)];
  for (const { name, link, content = link ?? '', size } of members) {
    const [path, body] = [Buffer.from(name), Buffer.from(content)];
    const packed = deflateRawSync(body);
    const facts = [
      halves(20, 0, 8, 0, 0),
      words(crc32(body), packed.length, size ?? body.length),
      halves(path.length, 0),
    ];
    const place = words((link ? 0o120777 : 0o100755) << 16, files.length);
    directory = Buffer.concat([directory, words(0x02014b50), halves(0x314), ...facts, halves(0, 0, 0), place, path]);
    files = Buffer.concat([files, words(0x04034b50), ...facts, path, packed]);
  }
  const { length } = members;
  const end = [words(0x06054b50), halves(0, 0, length, length), words(directory.length, files.length), halves(0)];
  return Buffer.concat([files, directory, ...end]);
}
