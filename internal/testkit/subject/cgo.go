//go:build callbacks

package main

/*
#include <pthread.h>
#include <unistd.h>

extern void calledBack(void);

static void *callBackTwice(void *unused) {
	calledBack();
	usleep(300);
	calledBack();
	return NULL;
}

static void callBackFromHereAndAnotherThread(void) {
	pthread_t thread;
	callBackTwice(NULL);
	pthread_create(&thread, NULL, callBackTwice, NULL);
	pthread_join(thread, NULL);
}
*/
import "C"

import "time"

func init() {
	scenarios["cgo"] = func(int) {
		for range 2 {
			go func() {
				for {
					C.callBackFromHereAndAnotherThread()
				}
			}()
		}
	}
}

//export calledBack
func calledBack() {
	compute(100 * time.Microsecond)
	time.Sleep(time.Millisecond)
}
