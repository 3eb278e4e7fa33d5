import { qwenRig } from '../rigs/qwen.js';
import { manifestConformance } from './suite.js';

manifestConformance(qwenRig, 'headless');
