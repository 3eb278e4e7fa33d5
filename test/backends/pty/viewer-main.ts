// A viewer without the CLI and its daemon: viewer-main.ts <running as JSON>
import { attach } from '../../../src/backends/pty/attach.js';
import type { RunningPlace } from '../../../src/protocol/place.js';

await attach(JSON.parse(process.argv[2]!) as RunningPlace);
