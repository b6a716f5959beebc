package db

// AuditType says what an audit row records. The audit package has the values.
type AuditType string
