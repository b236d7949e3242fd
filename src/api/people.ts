/** Whose token made the request. */
export interface Me {
  name: string;
  permissions: string[];
  /** False for ADMIN_TOKEN, which cannot decide an approval. */
  operator: boolean;
}

export interface IssuedOperator {
  name: string;
  permissions: string[];
  /** It cannot be read again. */
  token: string;
}
