import { codexRig } from '../rigs/codex.js';
import { conformance } from './suite.js';

conformance(codexRig, 'headless');
