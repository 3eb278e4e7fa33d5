// What the servers of both generations speak.
import { request, type IncomingMessage } from 'node:http';
import split from 'split2';
import { deferred } from '../../system/deferred.js';
import { parseJson } from '../../system/json.js';

export function sendJson(method: string, url: string, auth: string, body?: object): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    request(url, { method, headers: { 'content-type': 'application/json' }, auth, agent: false }, resolve)
      .on('error', reject)
      .end(JSON.stringify(body));
  });
}

/** Resolves at the first event. If the stream closes before that, it rejects with `whenClosed`. */
export function readEvents(
  stream: IncomingMessage,
  onEvent: (event: unknown) => void,
  whenClosed: string,
): Promise<void> {
  const flowing = deferred();
  // An error closes it too.
  stream.on('error', () => {}).on('close', () => flowing.reject(new Error(whenClosed)));
  stream.pipe(split()).on('data', (line: string) => {
    if (!line.startsWith('data:')) return;
    flowing.resolve();
    onEvent(parseJson(line.slice('data:'.length)));
  });
  return flowing.promise;
}
