import { opencode2Rig } from '../rigs/opencode-2.js';
import { conformance } from './suite.js';

conformance(opencode2Rig, 'headless');
