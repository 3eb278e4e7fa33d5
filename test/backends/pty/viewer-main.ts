// A viewer without the CLI and its daemon: viewer-main.ts <residence as JSON>
import type { Residence } from '../../../src/backends/backend.js';
import { attach } from '../../../src/backends/pty/attach.js';

await attach(JSON.parse(process.argv[2]!) as Residence);
