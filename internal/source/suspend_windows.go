package source

func ignoreSuspend() (restore func()) { return func() {} }
